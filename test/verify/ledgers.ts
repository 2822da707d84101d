import { stringify } from 'yaml';
import { cli, folderWith } from '../support/cli.js';

export const lines = (ids: string[]) => ids.map((id) => `${id}\n`).join('');

/** A folder with a file for each ledger, and an app file that has nothing but them and `more`. */
export function fileLedgers(ledgers: Record<string, string[]>, more = {}) {
  const places = Object.keys(ledgers);
  return folderWith({
    ...Object.fromEntries(places.map((place) => [`${place}.txt`, lines(ledgers[place]!)])),
    'relcheck.yaml': stringify({
      ledgers: Object.fromEntries(places.map((place) => [place, { file: `${place}.txt` }])),
      ...more,
    }),
  });
}

/** A live app with no race in it: each ledger gives its next state at every reading, and then stays at its last. */
export function changingLedgers(ledgers: Record<string, (string[] | 'broken')[]>, more = {}) {
  const files = Object.entries(ledgers).flatMap(([place, states]) =>
    states.map((state, index) => [`${place}.${index + 1}`, state === 'broken' ? 'exit 7' : `echo "${lines(state)}"`]),
  );
  const commands = Object.entries(ledgers).map(([place, { length }]) => [
    place,
    { command: `echo >> ${place}.reads; n=$(wc -l < ${place}.reads); . ./${place}.$((n < ${length} ? n : ${length}))` },
  ]);
  return folderWith({
    ...Object.fromEntries(files),
    'relcheck.yaml': stringify({ ledgers: Object.fromEntries(commands), ...more }),
  });
}

export async function verifyIn(cwd: string, flags: string[] = [], env = {}) {
  const grace = flags.includes('--grace') ? [] : ['--grace', '0s'];
  const ended = await cli(['verify', '--json', ...grace, ...flags], { cwd, env });
  return { ...ended, run: ended.json.runs?.[0] };
}
