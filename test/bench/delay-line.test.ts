import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { DelayLine } from '../../src/system/delay-line.js';

test('keeps the order under jitter, is never early, and ends after the last chunk', async () => {
  const delays = [40, 0, 25, 5];
  const startedAt = performance.now();
  let text = '';
  for await (const chunk of Readable.from(['a', 'b', 'c', 'd']).pipe(new DelayLine(() => delays.shift()!, 3))) {
    expect(performance.now() - startedAt).toBeGreaterThanOrEqual(40);
    text += chunk;
  }
  expect(text).toBe('abcd');
});

test.each([
  ['the line is full', 60_000],
  ['nobody reads', 1],
])('holds the writer back when %s', async (_, delay) => {
  let taken = 0;
  const endless = new Readable({ read: () => void (taken++, endless.push(Buffer.alloc(1 << 16))) });
  const line = endless.pipe(new DelayLine(() => delay, 1 << 18));
  await sleep(100);
  line.destroy();
  expect(taken).toBeGreaterThan(3);
  expect(taken).toBeLessThan(16);
});
