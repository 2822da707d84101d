import { expect, test } from 'vitest';
import { appFile, consumer, producer } from '../support/apps.js';
import { useBroker } from '../support/broker.js';
import { drill, outcome, summary } from '../support/drill.js';

const shared = useBroker();

test('a poisoned message stays poisoned while a consumer takes its time to stop', async () => {
  const NODE_OPTIONS = "--import=data:text/javascript,process.on('SIGTERM',Boolean)";
  const app = appFile({ processes: { points: consumer({ REQUEUE: 'yes', NODE_OPTIONS }), shop: producer() } });
  const run = await drill(shared.broker, 'poison', { app });
  expect([outcome(run), run.findings[0]?.code], summary(run)).toEqual(['fail stalled', 'requeue-loop']);
});
