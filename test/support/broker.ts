import { afterAll, beforeAll } from 'vitest';
import { urlOf } from '../../src/amqp/endpoint.js';
import type { Broker } from '../../src/broker/broker.js';
import { openBroker } from '../../src/broker/open.js';
import type { BrokerOptions } from '../../src/broker/options.js';
import { Cleanup } from '../../src/system/cleanup.js';

export { urlOf };

/** One real broker for the tests of a file or a describe block. */
export function useBroker(options: BrokerOptions = {}) {
  const cleanup = new Cleanup();
  const shared = {
    broker: undefined as unknown as Broker,
    /** A fresh vhost, and the URL that leads to it. */
    async vhost() {
      const workspace = await shared.broker.openWorkspace(cleanup);
      return { workspace, endpoint: workspace.endpoints[0]!, url: urlOf(workspace.endpoints[0]!) };
    },
  };
  beforeAll(async () => {
    shared.broker = await openBroker(cleanup, { rabbitmq: '4.2', ...options });
  });
  afterAll(() => cleanup.close());
  return shared;
}
