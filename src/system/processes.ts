import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Descendants inherit this variable, which finds them even after they leave their process group. */
export const MARK_VARIABLE = 'RELCHECK_OWNER';

export interface ProcessEntry {
  pid: number;
  parent: number;
}

/** False if there was no such process or group. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** The live processes in the group or with the mark. Empty where there is no /proc. */
export function descendants(mark: string, group?: number): ProcessEntry[] {
  if (!existsSync('/proc/self/stat')) return [];
  return readdirSync('/proc').flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    try {
      const stat = readFileSync(`/proc/${name}/stat`, 'latin1');
      const [state, parent, ownGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (state === 'Z') return [];
      const ours =
        Number(ownGroup) === group || readFileSync(`/proc/${name}/environ`).includes(`${MARK_VARIABLE}=${mark}`);
      return ours ? [{ pid: Number(name), parent: Number(parent) }] : [];
    } catch {
      return []; // It has ended, or is another user's.
    }
  });
}

/** Whether any thread of the process has yet to stop. False where there is no /proc. */
export function hasLiveThread(pid: number): boolean {
  try {
    return readdirSync(`/proc/${pid}/task`).some((thread) => {
      const stat = readFileSync(`/proc/${pid}/task/${thread}/stat`, 'latin1');
      return !'TtZX'.includes(stat[stat.lastIndexOf(')') + 2]!);
    });
  } catch {
    return false;
  }
}

export async function killAll(mark: string, group?: number): Promise<void> {
  if (group !== undefined) signal(-group, 'SIGKILL');
  for (const deadline = Date.now() + 10_000; Date.now() < deadline; await sleep(3)) {
    if (descendants(mark, group).filter(({ pid }) => signal(pid, 'SIGKILL')).length === 0) return;
  }
}
