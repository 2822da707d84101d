import { readFileSync } from 'node:fs';
import type { Interfaces } from '@oclif/core';
import type { BrokerOptions } from '../broker/options.js';
import type { brokerFlags } from './flags.js';

/** RELCHECK_URL stands in for `--url`. AMQP_URL never does: in a developer's shell it may lead to production. */
export function brokerOptions(flags: Partial<Interfaces.InferredFlags<typeof brokerFlags>>): BrokerOptions {
  const pem = (path: string | undefined): string | undefined => path && readFileSync(path, 'utf8');
  const given = flags.url ?? (process.env.RELCHECK_URL ? [process.env.RELCHECK_URL] : undefined);
  return {
    url: given?.flatMap((urls) => urls.split(/[,\s]+(?=amqps?:\/\/)/)),
    tls: { ca: pem(flags['tls-ca']), cert: pem(flags['tls-cert']), key: pem(flags['tls-key']) },
    rabbitmq: flags.rabbitmq,
    rabbitmqHome: flags['rabbitmq-home'],
    nodes: flags.nodes,
  };
}
