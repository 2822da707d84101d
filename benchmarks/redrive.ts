import { withConnection } from '../src/amqp/connection.js';
import type { Endpoint } from '../src/amqp/endpoint.js';
import { openBroker } from '../src/broker/open.js';
import { redrive } from '../src/dlq/redrive.js';
import { formatCount } from '../src/model/text.js';
import { withCleanup } from '../src/system/cleanup.js';
import { until } from '../src/system/wait.js';
import type { Row } from './suite.js';

const MESSAGES = 50_000;
const TARGET = 10_000;
const TIMEOUT_MS = 300_000;

export function measure(): Promise<Row[]> {
  return withCleanup(async (cleanup) => {
    const broker = await openBroker(cleanup, { rabbitmq: '4.2' });
    const rows: Row[] = [];
    for (const type of ['classic', 'quorum']) {
      const { endpoints } = await broker.openWorkspace(cleanup);
      await fill(endpoints, type);
      const startedAt = performance.now();
      const { moved } = await redrive({ endpoints, queue: 'dead' });
      const rate = moved / ((performance.now() - startedAt) / 1000);
      const arrived = await withConnection(endpoints, async (each) => (await each.channel()).checkQueue('work'));
      if (arrived.messageCount !== MESSAGES) throw new Error(`${arrived.messageCount} of ${MESSAGES} arrived`);
      rows.push({
        what: `${formatCount(MESSAGES)} dead letters of 256 bytes, ${type} to ${type}`,
        measured: `${formatCount(rate)} msg/s`,
        target: `≥ ${formatCount(TARGET)} msg/s`,
        met: rate >= TARGET,
      });
    }
    return rows;
  });
}

/** Real dead letters: published through an exchange, and rejected. */
function fill(endpoints: Endpoint[], type: string): Promise<void> {
  return withConnection(
    endpoints,
    async (connection) => {
      const channel = await connection.confirmChannel();
      const options = { arguments: { 'x-queue-type': type } };
      await channel.assertQueue('dead', options);
      await channel.assertQueue('work', { ...options, deadLetterExchange: '', deadLetterRoutingKey: 'dead' });
      await channel.bindQueue('work', 'amq.direct', 'order.placed');
      const body = Buffer.alloc(256, 'x');
      for (let n = 1; n <= MESSAGES; n++) {
        channel.publish('amq.direct', 'order.placed', body, { messageId: `o-${n}`, persistent: true });
        if (n % 1000 === 0) await channel.waitForConfirms();
      }
      await channel.prefetch(1000);
      await channel.consume('work', (message) => channel.reject(message!, false));
      await until(TIMEOUT_MS, async () => (await channel.checkQueue('dead')).messageCount === MESSAGES, 100);
      await channel.close();
    },
    TIMEOUT_MS,
  );
}
