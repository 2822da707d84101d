import type { Connection } from '../amqp/connection.js';
import { parseEndpoint } from '../amqp/endpoint.js';
import { stayConnected } from '../amqp/stay-connected.js';
import { FLAWS } from './flaws/all.js';
import { correctPolicies, type Policies } from './policies.js';
import { type PipelineSettings, settingsFromEnvironment } from './settings.js';
import { declareTopology, type Names, namesFor } from './topology.js';

export const settings: PipelineSettings = settingsFromEnvironment();
export const policies: Policies = { ...correctPolicies(settings), ...(settings.flaw && FLAWS[settings.flaw]) };
export const names: Names = namesFor(process.env.RELCHECK_RUN);

/** Runs the session on a connection with the topology declared, and again whenever it ends, until `stop`. */
export function serve(
  session: (connection: Connection) => Promise<void>,
  stop: AbortSignal = new AbortController().signal,
): Promise<void> {
  const options = { heartbeat: policies.heartbeat, stop, onTrouble: console.error };
  const endpoint = parseEndpoint(process.env.AMQP_URL!, JSON.parse(process.env.PIPELINE_TLS ?? '{}'));
  return stayConnected(endpoint, options, async (connection) => {
    await declareTopology(connection, names, policies.queueType, policies.workQueue, settings.bench !== undefined);
    await session(connection);
  });
}
