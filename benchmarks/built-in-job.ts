import type { Job } from '../src/drill/job.js';
import { makeJob, randomSeed } from '../src/drill/make-job.js';
import { BUILT_IN, chooseApp, type DrillOptions } from '../src/drill/options.js';
import { SILENT } from '../src/model/progress.js';
import { loadDrill } from '../src/spec/scenario.js';

/** A built-in drill on the built-in pipeline, with a new seed. */
export async function builtInJob(drill: string, options: DrillOptions): Promise<Job> {
  const scenario = loadDrill(drill);
  const app = await chooseApp({ ...options, app: BUILT_IN }, undefined, scenario.env, SILENT);
  return makeJob(scenario, app, { ...options, seed: randomSeed() });
}
