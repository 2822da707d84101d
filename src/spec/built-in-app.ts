import { UsageError } from '../model/errors.js';
import { FLAW_NAMES, type PipelineSettings } from '../pipeline/settings.js';
import { objectNames } from '../pipeline/topology.js';
import { unknownName } from '../schema/nearest.js';
import { packagePath } from '../system/package-path.js';
import { type App, loadApp, type LoadOptions } from './app.js';

export type PipelineOptions = Partial<Omit<PipelineSettings, 'flaw'>> & { flaw?: string };

/** The built-in pipeline, from its ordinary app file. With Redis it needs the path of redis-server. */
export function loadBuiltInApp(settings: PipelineOptions, options: LoadOptions, redisServer?: string): App {
  const flaw = settings.flaw?.trim().toLowerCase();
  if (flaw !== undefined && !(FLAW_NAMES as readonly string[]).includes(flaw)) {
    throw new UsageError('bad-flag', `--flaw: ${unknownName('flaw', flaw, FLAW_NAMES)}`);
  }
  const variables = {
    ...options.variables,
    PIPELINE_NODE: process.execPath,
    PIPELINE_CODE: packagePath('dist/src/pipeline'),
    PIPELINE_SETTINGS: JSON.stringify({ ...settings, flaw }),
  };
  const { file: _, ...app } = loadApp(packagePath('src/pipeline/relcheck.yaml'), { ...options, variables });
  const traits = [
    flaw && `flaw ${flaw}`,
    settings.queueType && `${settings.queueType} queues`,
    settings.dedup && `dedup by ${settings.dedup}`,
  ];
  const name = ['built-in pipeline', ...traits.filter(Boolean)].join(', ');
  if (redisServer === undefined) return { ...app, name, objects: objectNames };
  const redis = {
    name: 'redis',
    role: 'dedup-store',
    run: `${redisServer} --bind 127.0.0.1 --port \${RELCHECK_PORT} --dir \${RELCHECK_DIR} --save ''`,
    ready: { port: '${RELCHECK_PORT}', timeout: 30_000 },
    ...{ env: {}, replicas: 1, load: false, restart: true },
  };
  return {
    ...app,
    name,
    objects: objectNames,
    processes: [redis, ...app.processes.map((spec) => ({ ...spec, role: undefined }))],
  };
}
