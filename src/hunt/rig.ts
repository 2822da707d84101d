import { mkdirSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Mutex, Semaphore } from 'async-mutex';
import type { Broker } from '../broker/broker.js';
import { judge } from '../check/judge.js';
import type { BrokerKeeper } from '../drill/broker-keeper.js';
import type { Hurry, Job } from '../drill/job.js';
import { makeJob } from '../drill/make-job.js';
import type { DrillOptions } from '../drill/options.js';
import { recordRun } from '../drill/record-run.js';
import { readHistory } from '../history/reader.js';
import { deleteRun, makeRunFolder } from '../history/run-folders.js';
import { CannotRunError } from '../model/errors.js';
import { IdTable } from '../model/id-table.js';
import { type Progress, SILENT } from '../model/progress.js';
import type { App } from '../spec/app.js';
import { loadScenario } from '../spec/scenario.js';
import type { Cleanup } from '../system/cleanup.js';
import { type Outcome, outcomeOf } from './outcome.js';
import { isBrokerWide, scenarioOf, type Trial } from './trial.js';

export interface RigOptions extends DrillOptions {
  seed: number;
  out: string;
  /** The folder for scenario files. */
  save: string;
}

export interface Haste extends Hurry {
  /** It may give up before the app's own settle. */
  isHurried?: boolean;
}

/** Runs trials on one warm broker, `jobs` at a time, or alone where the others would feel it. */
export class Rig {
  trials = 0;
  /** The time between the strikes of a repeated fault, once the app has shown what it needs. */
  paceMs: number | undefined;
  private turns = new Semaphore(1);
  private slots = 1;
  private readonly booting = new Mutex();
  private readonly folders = new Set<string>();

  constructor(
    cleanup: Cleanup,
    private readonly keeper: BrokerKeeper,
    readonly app: App,
    private readonly options: RigOptions,
    private readonly progress: Progress,
  ) {
    cleanup.defer(() => this.folders.forEach((dir) => this.discard(dir)));
  }

  get jobs(): number {
    return this.slots;
  }

  /** Only while nothing runs. */
  set jobs(jobs: number) {
    this.turns = new Semaphore((this.slots = jobs));
  }

  /** Writes the trial's scenario file. */
  save(trial: Trial): { path: string; text: string } {
    const file = this.fileOf(trial);
    mkdirSync(this.options.save, { recursive: true });
    writeFileSync(file.path, file.text);
    return file;
  }

  jobOf(trial: Trial): Job {
    const { path, text } = this.fileOf(trial);
    return makeJob(loadScenario(path, text), this.app, { ...this.options, messages: undefined });
  }

  run(trial: Trial, { isHurried = false, ...hurry }: Haste): Promise<Outcome> {
    const weight = trial.faults.some(isBrokerWide) ? this.slots : 1;
    return this.turns.runExclusive(async (): Promise<Outcome> => {
      if (hurry.signal?.aborted) return { status: 'stopped' };
      const job = { ...this.jobOf(trial), hurry };
      try {
        return await this.carryOut(trial, job, isHurried);
      } catch (error) {
        if (error instanceof CannotRunError && error.code === 'cannot-mount')
          return { status: 'moot', index: 0, why: error.message };
        return { status: 'broke', error };
      }
    }, weight);
  }

  /** The folder of any other run is deleted. */
  keep(dir: string): void {
    this.folders.delete(dir);
  }

  discard(dir: string): void {
    try {
      if (this.folders.delete(dir)) deleteRun(dir);
    } catch {
      // The app left something that we may not delete.
    }
  }

  private fileOf(trial: Trial): { path: string; text: string } {
    const { save } = this.options;
    const { name, text } = scenarioOf(trial, this.app.file && relative(save, this.app.file), this.paceMs);
    return { path: join(save, `${name}.yaml`), text };
  }

  private async carryOut(trial: Trial, job: Job, isHurried: boolean): Promise<Outcome> {
    const broker = await this.booting.runExclusive(() => this.soundBroker(job));
    if (job.hurry?.signal?.aborted) return { status: 'stopped' };
    const record = { dir: makeRunFolder(this.options.out, job.scenario.name), ids: new IdTable() };
    this.folders.add(record.dir);
    await recordRun(job, broker, record, SILENT);
    const history = readHistory(record.dir, record.ids);
    const outcome = outcomeOf({ trial, history, run: judge(history) }, job.hurry?.signal?.aborted ?? false);
    if (outcome.status !== 'stopped') this.trials++;
    const mayBeNeeded = outcome.status === 'failed' || trial.faults.length === 0;
    // Left on disk by a hunt that is killed, a run with a short settle would read as a proven loss.
    if (isHurried || !mayBeNeeded) this.discard(record.dir);
    return outcome;
  }

  private async soundBroker(job: Job): Promise<Broker> {
    const broker = await this.keeper.get(job.broker, this.progress);
    if (broker.failure() === undefined && broker.inService().length === broker.info.nodes) return broker;
    await this.keeper.drop();
    return this.keeper.get(job.broker, this.progress);
  }
}
