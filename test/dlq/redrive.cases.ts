import { describe, expect, test } from 'vitest';
import { publishRaw, rawProperties } from '../../src/dlq/raw-messages.js';
import { redrive } from '../../src/dlq/redrive.js';
import { until } from '../../src/system/wait.js';
import { diedIn, ids, type Shared, siteOn, thirtyTimes } from './site.js';

const typed = (type: string, value: unknown) => ({ '!': type, value });
const HEADERS = {
  big: typed('long', 9007199254740993n),
  smallLong: typed('long', 1),
  float: typed('float', 0.1),
  wholeDouble: typed('double', 2),
  unsigned: typed('uint32', 4_000_000_000),
  decimal: typed('decimal', { places: 2, digits: 1999 }),
  when: typed('timestamp', 1_700_000_000),
  bytes: Buffer.of(0, 255),
  nested: { list: [typed('int16', 1), null, true, { deep: 'NOT-UTF8' }] },
};

export function redriveCases(shared: Shared) {
  describe.each(['classic', 'quorum'])('redrive from a %s queue', (type) => {
    /** Any second requeue now drops a message. */
    async function strictSite(deadArguments = {}) {
      const site = await siteOn(shared, type, deadArguments);
      if (type === 'quorum') await site.workspace.admin!.limit(['dead'], { 'delivery-limit': 1 });
      return site;
    }

    test('sends each message to its own queue alone, where it can die again', async () => {
      const site = await siteOn(shared, type);
      await site.workQueue('mail', { 'x-queue-type': 'quorum' });
      await site.kill('work', ids(3), { CC: 'sibling', BCC: 'sibling' });
      await site.kill('mail', ids(2, 'mail'));
      await site.channel.assertQueue('sibling');
      await site.channel.bindQueue('sibling', 'orders', 'work.key');
      const exchanges = await site.exchanges();
      expect(await redrive(site.source)).toMatchObject({ depth: 5, moved: 5, skipped: 0, failed: 0, warnings: [] });
      expect([await site.depth('dead'), await site.depth('sibling')]).toEqual([0, 0]);
      expect((await site.exchanges()).sort()).toEqual(exchanges.sort());
      expect(await site.drainIds('work')).toEqual(ids(3));
      await site.rejectNext('mail');
      await site.expectDepth('dead', 1);
    });

    test('keeps every byte of the properties and the body', async () => {
      const site = await siteOn(shared, type);
      const body = Buffer.alloc(300_000, 'abc');
      const options = { correlationId: 'NOT-UTF8', userId: 'guest', priority: 3, expiration: '600000', timestamp: 17 };
      await site.publish('work', 'm', { ...options, headers: { ...HEADERS, ...diedIn('work') }, CC: 'other' });
      const model = rawProperties((await site.drain('work'))[0]!.properties);
      const properties = Buffer.from(model.toString('latin1').replaceAll('NOT-UTF8', '\xff'.repeat(8)), 'latin1');
      await site.channel.assertQueue('control');
      await site.channel.bindQueue('control', 'dlx', 'work.key');
      await publishRaw(site.channel, [{ exchange: 'dlx', routingKey: 'work.key', properties, body }]);
      await redrive(site.source);
      const [[control], [arrived]] = [await site.drain('control'), await site.drain('work')];
      expect(rawProperties(arrived!.properties)).toEqual(rawProperties(control!.properties));
      expect(rawProperties(arrived!.properties).toString('hex')).toMatch(/6c0020000000000001.*ffffffffffffffff/);
      expect(arrived).toMatchObject({ fields: { routingKey: 'work.key' }, properties: { expiration: '600000' } });
      expect(arrived!.content.equals(body)).toBe(true);
    });

    test('passes over a message whose headers outgrew a frame when it died', async () => {
      const site = await siteOn(shared, type);
      await site.publish('work', 'huge', { headers: { trace: '' } });
      const model = rawProperties((await site.drain('work'))[0]!.properties);
      // amqplib cannot encode headers this large. They follow the flags, and this one's value ends them.
      const [trace, end] = [Buffer.alloc(131_000, 'x'), 6 + model.readUInt32BE(2)];
      const properties = Buffer.concat([model.subarray(0, end), trace, model.subarray(end)]);
      properties.writeUInt32BE(end - 6 + trace.length, 2);
      properties.writeUInt32BE(trace.length, end - 4);
      await site.kill('work', ['before']);
      await publishRaw(site.channel, [{ exchange: 'orders', routingKey: 'work.key', properties, body: Buffer.of() }]);
      await site.rejectNext('work');
      await site.expectDepth('dead', 2);
      await site.kill('work', ['after']);
      const { targets, warnings } = await redrive(site.source);
      expect(targets).toEqual([
        { queue: 'work', outcome: 'moved', count: 2 },
        { queue: 'work', outcome: 'too-large', count: 1 },
      ]);
      expect(warnings.map((text) => text.includes('frame_max'))).toEqual(type === 'quorum' ? [true] : []);
      expect([await site.drainIds('work'), await site.drainIds('dead')]).toEqual([['before', 'after'], ['huge']]);
    });

    test('finds the work queue of a message that went round a retry queue', async () => {
      const site = await siteOn(shared, type);
      const to = (queue: string) => ({ 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': queue });
      await site.workQueue('job', to('retry'));
      await site.workQueue('retry', { ...to('job'), 'x-message-ttl': 1 });
      await site.publish('job', 'parked');
      await site.rejectNext('job');
      await site.expectDepth('job', 1);
      await site.park(['parked'], (await site.drain('job'))[0]!.properties.headers!);
      await site.workQueue('delay', { ...to('work'), 'x-message-ttl': 1 });
      await site.channel.bindQueue('dead', 'dlx', 'work');
      await site.publish('delay', 'delayed');
      await site.rejectNext('work');
      await site.expectDepth('dead', 2);
      expect((await redrive(site.source)).targets).toEqual([
        { queue: 'job', outcome: 'moved', count: 1 },
        { queue: 'work', outcome: 'moved', count: 1 },
      ]);
    });

    test('thirty runs lose nothing that is skipped, or whose target is missing, full or unknown', async () => {
      const site = await strictSite();
      await site.workQueue('refusing', { 'x-overflow': 'reject-publish' });
      await site.workspace.admin!.limit(['refusing'], { 'max-length': 0 });
      await site.channel.assertQueue('evicting', { maxLength: 1 });
      site.channel.sendToQueue('evicting', Buffer.of(), { messageId: 'live' });
      for (const queue of ['gone', 'refusing', 'evicting']) await site.park([queue], diedIn(queue));
      await site.park(['skipped'], diedIn('work', 0, 'expired'));
      await thirtyTimes(async () => {
        const { targets, skipped } = await redrive({ ...site.source, filter: { reasons: ['rejected'] } });
        expect([skipped, ...targets.map(({ outcome }) => outcome)]).toEqual([1, 'missing', 'full', 'full']);
        await site.expectDepth('dead', 4);
      });
      expect(await site.drainIds('dead')).toEqual(['gone', 'refusing', 'evicting', 'skipped']);
      expect(await site.drainIds('evicting')).toEqual(['live']);
    });

    test.each([{ 'x-max-length': 2500 }, { 'x-single-active-consumer': true }])(
      'picks some out of thousands, and keeps the order of both: %j',
      async (deadArguments) => {
        const site = await strictSite(deadArguments);
        await site.park(ids(2500), diedIn('work'));
        const chosen = ids(2500).filter((id) => id.endsWith('7'));
        expect(await redrive({ ...site.source, filter: { ids: chosen } })).toMatchObject({ moved: 250, skipped: 2250 });
        expect(await site.drainIds('work')).toEqual(chosen);
        expect(await site.drainIds('dead')).toEqual(ids(2500).filter((id) => !id.endsWith('7')));
      },
    );

    test('takes no message past the limit', async () => {
      const site = await strictSite();
      await site.park(ids(40), diedIn('work'));
      await thirtyTimes(async () =>
        expect(await redrive({ ...site.source, limit: 1 })).toMatchObject({ read: 1, moved: 1 }),
      );
      expect(await site.drainIds('work')).toEqual(ids(30));
      expect((await site.drain('dead')).map(({ fields }) => fields.redelivered)).toEqual(Array(10).fill(false));
    });

    test('fills a target that has some room, and keeps the rest', async () => {
      const site = await strictSite();
      await site.workQueue('small', { 'x-max-length': 40 });
      await site.park(ids(100), diedIn('small'));
      expect(await redrive({ ...site.source, dryRun: true, rotate: true })).toMatchObject({ moved: 40, failed: 60 });
      await site.expectDepth('dead', 100);
      expect(await redrive(site.source)).toMatchObject({ moved: 40, failed: 60 });
      expect([...(await site.drainIds('small')), ...(await site.drainIds('dead'))]).toEqual(ids(100));
    });

    test('keeps the rest when the target is deleted midway', async () => {
      const site = await strictSite();
      await site.park(ids(30), diedIn('work'));
      let deleted: Promise<{ messageCount: number }> | undefined;
      const progress = { step() {}, detail: () => void (deleted ??= site.channel.deleteQueue('work')) };
      const result = await redrive({ ...site.source, rate: 2, progress, filter: { ids: ids(10) } });
      expect(result.targets).toContainEqual({ queue: 'work', outcome: 'missing', count: 10 - result.moved });
      expect((await deleted!).messageCount + (await site.drain('dead')).length).toBe(30);
    });

    test('stops at the starting depth while messages die again', async () => {
      const site = await siteOn(shared, type);
      await site.park(ids(200), diedIn('work'));
      await site.channel.consume('work', (message) => site.channel.reject(message!, false));
      expect(await redrive(site.source)).toMatchObject({ read: 200, moved: 200 });
      await site.expectDepth('dead', 200);
    });

    test("does not strip another's user_id on the way to a target unless allowed", async () => {
      const site = await strictSite();
      await site.kill('work', ['claimed'], { userId: 'guest', headers: HEADERS });
      await site.kill('work', ['plain']);
      const user = await site.user();
      expect((await redrive(user)).targets).toEqual([
        { queue: 'work', outcome: 'user-id', count: 1 },
        { queue: 'work', outcome: 'moved', count: 1 },
      ]);
      await site.expectDepth('dead', 1);
      expect((await redrive({ ...user, allowAltered: true })).moved).toBe(1);
      const { properties } = (await site.drain('work'))[1]!;
      expect(properties).toMatchObject({
        userId: undefined,
        headers: { 'x-original-user-id': 'guest', wholeDouble: 2 },
      });
    });

    test('never routes CC again for a user who may not make an exchange', async () => {
      const site = await strictSite();
      await site.channel.assertQueue('audit');
      await site.kill('work', ['copied'], { CC: 'audit' });
      await site.kill('work', ['plain']);
      const user = await site.user({ configure: '^dead$' });
      const result = await redrive(user);
      expect(result).toMatchObject({ moved: 1, failed: 1 });
      expect(result.warnings[0]).toContain('routing key');
      await site.expectDepth('dead', 1);
      await redrive({ ...user, allowAltered: true });
      expect((await site.drain('work'))[1]!.properties.headers).toMatchObject({ 'x-original-cc': ['audit'] });
      expect(await site.depth('audit')).toBe(0);
    });

    test('takes nothing when it could not publish', async () => {
      const site = await strictSite();
      await site.kill('work', ids(1));
      await expect(redrive(await site.user({ write: '' }))).rejects.toThrow('write permission');
      await shared.broker.sandbox!.setAlarm('memory', true);
      const blocked = await redrive(site.source).catch((error) => error);
      await shared.broker.sandbox!.setAlarm('memory', false);
      expect(blocked).toMatchObject({ code: 'broker-blocked' });
      expect((await site.drain('dead')).map(({ fields }) => fields.redelivered)).toEqual([false]);
    });
  });

  describe('redrive', () => {
    test('refuses a queue that drops at the first requeue, unless forced', async () => {
      const limit = shared.broker.info.version.startsWith('3.') ? -1 : 0;
      const site = await siteOn(shared, 'quorum', { 'x-delivery-limit': limit });
      await site.kill('work', ids(3));
      await expect(redrive(site.source)).rejects.toMatchObject({ code: 'unsafe-queue' });
      await redrive({ ...site.source, force: true, filter: { ids: ['m-1'] } });
      expect([await site.drainIds('work'), await site.drainIds('dead')]).toEqual([['m-1'], ['m-0', 'm-2']]);
    });

    test('loses nothing from a quorum queue that is far over its length limit', async () => {
      const site = await siteOn(shared, 'quorum', { 'x-overflow': 'reject-publish' });
      await site.park(ids(60), diedIn('gone'));
      await site.workspace.admin!.limit(['dead'], { 'max-length': 1, 'delivery-limit': 1 });
      await thirtyTimes(async () => {
        await redrive(site.source);
        await site.expectDepth('dead', 60);
      });
      expect((await site.drainIds('dead')).sort()).toEqual(ids(60).sort());
    });

    test("does not pass on the dead-letter queue's own delivery count", async () => {
      const site = await siteOn(shared, 'quorum');
      await site.kill('work', ids(1));
      site.channel.reject((await site.channel.get('dead')) as any, true);
      await until(30_000, async () => (await redrive(site.source)).moved === 1);
      expect((await site.drain('work'))[0]!.properties.headers).not.toHaveProperty('x-delivery-count');
    });

    test('goes no faster than the rate', async () => {
      const site = await siteOn(shared, 'classic');
      await site.park(ids(50), diedIn('work'));
      const { moved, durationMs } = await redrive({ ...site.source, rate: 100 });
      expect(moved).toBe(50);
      expect(durationMs).toBeGreaterThan(390);
    });

    test('filters by source and age, and needs --to for a message with no history', async () => {
      const site = await siteOn(shared, 'classic');
      await site.park(['old'], diedIn('work', 7200));
      await site.park(['new'], diedIn('work'));
      await site.park(['other'], diedIn('mail', 7200));
      await site.park(['bare'], { 'x-death': [null, 7, { queue: 5 }] });
      await redrive({ ...site.source, filter: { sources: ['work'], olderThanMs: 3_600_000 } });
      expect(await site.drainIds('work')).toEqual(['old']);
      await redrive({ ...site.source, filter: { newerThanMs: 3_600_000 } });
      expect(await site.drainIds('work')).toEqual(['new']);
      const bare = { ...site.source, filter: { ids: ['bare'] } };
      expect((await redrive(bare)).targets).toEqual([{ queue: null, outcome: 'no-source', count: 1 }]);
      await redrive({ ...bare, to: 'work' });
      expect([await site.drainIds('work'), await site.drainIds('dead')]).toEqual([['bare'], ['other']]);
    });
  });
}
