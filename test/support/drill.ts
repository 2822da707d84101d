import { join } from 'node:path';
import type { Broker } from '../../src/broker/broker.js';
import { makeJob } from '../../src/drill/make-job.js';
import { chooseApp, type DrillOptions } from '../../src/drill/options.js';
import { runJob } from '../../src/drill/run-jobs.js';
import { SILENT } from '../../src/model/progress.js';
import { reportOf, type RunResult } from '../../src/model/result.js';
import { reportText } from '../../src/report/text.js';
import { loadDrill, loadScenario } from '../../src/spec/scenario.js';
import { folderWith } from './cli.js';

/** Runs a built-in drill by name, or a scenario given as YAML, on a broker that is already up. */
export async function drill(
  broker: Broker,
  scenarioOrName: string,
  options: DrillOptions & { skippable?: boolean } = {},
) {
  const out = folderWith();
  const scenario = scenarioOrName.includes(':')
    ? loadScenario(join(out, 'scenario.yaml'), scenarioOrName)
    : loadDrill(scenarioOrName);
  const app = await chooseApp(options, undefined, scenario.env, SILENT);
  const job = makeJob(scenario, app, { seed: 1, ...options });
  return runJob({ ...job, skippable: options.skippable ?? false }, broker, out, SILENT);
}

/** The verdict and the classes that hold anything, for one assertion. */
export function outcome({ verdict, counts }: RunResult) {
  return [verdict, ...Object.keys(counts).filter((name) => name !== 'applied' && counts[name as 'lost'] > 0)].join(' ');
}

/** As the message of an assertion, this shows what the user would have seen. */
export function summary(run: RunResult) {
  return `\n${reportText(reportOf([run]))}\n`;
}
