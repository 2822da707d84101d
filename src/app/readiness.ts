import { once } from 'node:events';
import { connect } from 'node:net';
import { stripVTControlCharacters } from 'node:util';
import type { Client } from '../proxy/client.js';
import type { Group } from '../system/group.js';
import { expand } from '../system/variables.js';
import type { ProcessSpec } from './process-spec.js';

export interface Probe {
  isReady(): boolean | Promise<boolean>;
  /** What has not happened, and what to do about it. */
  lack(): string;
}

const LOG_WINDOW = 4096;

/** Tells when one start of a process has become ready. */
export function readinessProbe(spec: ProcessSpec, group: Group, client: Client, env: NodeJS.ProcessEnv): Probe {
  if (spec.ready.port !== undefined) {
    const port = Number(expand(spec.ready.port, env));
    return { isReady: () => accepts(port), lack: () => `nothing listens on port ${port}` };
  }
  if (spec.ready.log !== undefined) return logProbe(new RegExp(spec.ready.log, 'm'), group);
  const { channelsOpened, connections } = client;
  return {
    isReady: () => spec.load || client.channelsOpened > channelsOpened,
    lack: () =>
      client.complaint ??
      (client.connections > connections
        ? 'it connected, and opened no channel'
        : 'it never connected to AMQP_URL. Have it read the broker\'s address from there, or pass it on with env: { ITS_OWN_NAME: "${AMQP_URL}" }. If it connects only when it is first used, give it ready: { port } or ready: { log }'),
  };
}

function logProbe(pattern: RegExp, group: Group): Probe {
  let matched = false;
  let recent = '';
  group.onOutput((chunk) => {
    if (matched) return;
    recent = recent.slice(-LOG_WINDOW) + chunk.toString();
    matched = pattern.test(stripVTControlCharacters(recent));
  });
  return {
    isReady: () => matched,
    lack: () =>
      `nothing that it printed matches /${pattern.source}/. Some programs hold their output back unless told to flush it`,
  };
}

async function accepts(port: number): Promise<boolean> {
  const socket = connect({ port, host: 'localhost', autoSelectFamily: true });
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}
