import { type Endpoint, parseEndpoint, type TlsSettings } from '../amqp/endpoint.js';
import { UsageError } from '../model/errors.js';
import type { NodeAction } from './broker.js';

/** Shell commands that act on the user's broker: one for every node, or a list with one for each. */
export type Control = Partial<Record<NodeAction, string | string[]>>;

export interface BrokerOptions {
  /** The user's own broker, one URL a node. With none, relcheck starts a sandbox. */
  url?: string | string[];
  tls?: TlsSettings;
  control?: Control;
  /** The folder that the control commands run in. */
  controlFolder?: string;
  /** The sandbox's version, or its first parts. */
  rabbitmq?: string;
  rabbitmqHome?: string;
  nodes?: number;
  /** Lines of rabbitmq.conf for the sandbox. */
  config?: string;
  /** Keep the sandbox's data on a disk whose power can be cut. */
  powerSwitch?: boolean;
  /** Keep this process out of the traffic between nodes. They then cannot be partitioned. */
  directLinks?: boolean;
}

/** Empty for a sandbox. */
export function endpointsOf({ url = [], tls }: BrokerOptions): Endpoint[] {
  const endpoints = [url].flat().map((text) => parseEndpoint(text, tls));
  if ((tls?.ca || tls?.cert) && !endpoints.some((endpoint) => endpoint.tls)) {
    throw new UsageError('bad-flag', '--tls-ca and --tls-cert need a --url that starts with amqps://.');
  }
  return endpoints;
}
