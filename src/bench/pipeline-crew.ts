import type { Shell } from '../app/process-spec.js';
import { CannotRunError } from '../model/errors.js';
import { redact } from '../model/text.js';
import type { App } from '../spec/app.js';
import type { Cleanup } from '../system/cleanup.js';
import { describeExit, Group } from '../system/group.js';
import { forShell } from '../system/variables.js';

/** An app's processes, with no restarts: a crash would spoil the figures. */
export class Crew {
  isLoadOver = false;
  private failure: (() => string) | undefined;
  private readonly groups: Group[] = [];

  constructor(
    private readonly cleanup: Cleanup,
    private readonly app: App,
    private readonly shell: Shell,
  ) {}

  start(name: string): void {
    const { run, load } = this.app.processes.find((spec) => spec.name === name)!;
    const group = new Group(this.cleanup, '/bin/sh', ['-c', forShell(run, this.shell.env)], this.shell);
    this.groups.push(group);
    void group.exited.then((exit) => {
      if (load && exit.code === 0) this.isLoadOver = true;
      else this.failure ??= () => this.withLastLines(`"${name}" ${describeExit(exit)}.`, [group]);
    });
  }

  /** Throws if a process has failed. */
  check(): true {
    if (this.failure) throw new CannotRunError('app-crashed', this.failure());
    return true;
  }

  withLastLines(text: string, groups = this.groups.slice(-2)): string {
    return redact([text, ...new Set(groups.flatMap((group) => group.lastLines(10)))].join('\n  '));
  }
}
