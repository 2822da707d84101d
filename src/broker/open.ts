import { getRabbit } from '../install/rabbitmq.js';
import { UsageError } from '../model/errors.js';
import { type Progress, SILENT } from '../model/progress.js';
import type { Cleanup } from '../system/cleanup.js';
import type { Broker } from './broker.js';
import { ExternalBroker } from './external.js';
import { type BrokerOptions, endpointsOf } from './options.js';
import { Sandbox } from './sandbox/sandbox.js';

export async function openBroker(
  cleanup: Cleanup,
  options: BrokerOptions,
  progress: Progress = SILENT,
): Promise<Broker> {
  const endpoints = endpointsOf(options);
  if (endpoints.length > 0) {
    if (options.rabbitmq || options.rabbitmqHome || options.nodes) {
      const message =
        '--rabbitmq, --rabbitmq-home and --nodes shape a sandbox, so they cannot go with --url or RELCHECK_URL.';
      throw new UsageError('bad-flag', message);
    }
    return ExternalBroker.connect(cleanup, endpoints, options);
  }
  const install = await getRabbit({ version: options.rabbitmq, home: options.rabbitmqHome }, progress);
  progress.step(`Starting RabbitMQ ${install.version}${(options.nodes ?? 1) > 1 ? ` on ${options.nodes} nodes` : ''}`);
  return Sandbox.start(cleanup, install, options);
}
