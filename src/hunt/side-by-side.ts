import { availableParallelism } from 'node:os';
import { ledgerName } from '../check/mismatch.js';
import type { App } from '../spec/app.js';

const OF_ONE_RUN = /\$\{?RELCHECK_(DIR|RUN|PORT)\b/;
const MOST_BY_DEFAULT = 8;

export interface Pace {
  jobs: number;
  /** Why it is 1. */
  oneAtATime?: string;
}

/** How many trials may run at once, as far as the app file tells. `--jobs` vouches for what it cannot tell. */
export function chooseJobs(app: App, asked: number | undefined, isExternal: boolean): Pace {
  if (asked === 1) return { jobs: 1 };
  const doubt = asked === undefined ? mayShare(app) : undefined;
  const oneAtATime = isExternal
    ? 'they would share the queues of your broker'
    : (shares(app) ?? (doubt && `${doubt}. If it keeps to its own run, pass --jobs`));
  // A trial spends much of its time waiting.
  return oneAtATime
    ? { jobs: 1, oneAtATime }
    : { jobs: asked ?? Math.min(MOST_BY_DEFAULT, availableParallelism() + 1) };
}

function shares({ ledgers, processes, dependencies }: App): string | undefined {
  const ledger = ledgers.find(
    ({ command, file, url, sql }) => command === undefined && !OF_ONE_RUN.test([file, url, sql].join()),
  );
  if (ledger) return `the ${ledgerName(ledger)} is the same for every run`;
  const listener = processes.find(({ ready: { port } }) => port !== undefined && !OF_ONE_RUN.test(port));
  if (listener) return `${listener.name} has a fixed port`;
  const [name] = Object.entries(dependencies).find(([, { stop }]) => !OF_ONE_RUN.test(stop)) ?? [];
  return name && `stopping ${name} would stop it for every run`;
}

function mayShare({ setup, teardown, ledgers }: App): string | undefined {
  const commands = [
    ['setup', setup],
    ['teardown', teardown],
    ...ledgers.map((one) => [`the ${ledgerName(one)}`, one.command]),
  ];
  const [what] = commands.find(([, command]) => command !== undefined && !OF_ONE_RUN.test(command)) ?? [];
  return what && `${what} is a command that may touch what runs share`;
}
