import type { Supervisor } from '../app/supervisor.js';
import type { Stage } from '../faults/fault.js';
import type { IdTable } from '../model/id-table.js';
import type { Progress } from '../model/progress.js';
import type { App } from '../spec/app.js';
import type { Books } from './books.js';
import type { Feeder } from './feed.js';
import type { Schedule } from './schedule.js';
import type { Traffic } from './traffic.js';

/** The parts of a run that is under way. */
export interface Run {
  app: App;
  messages: number;
  timeoutMs: number;
  ids: IdTable;
  stage: Stage;
  supervisor: Supervisor;
  traffic: Traffic;
  schedule: Schedule;
  books: Books;
  feeder?: Feeder;
  progress: Progress;
}
