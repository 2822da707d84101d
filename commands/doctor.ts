import { Command } from '@oclif/core';
import { jsonFlag } from '../src/cli/flags.js';
import { EXIT } from '../src/model/errors.js';
import { printable } from '../src/model/text.js';

const MARKS = { ok: 'pass', limited: 'skipped', missing: 'fail' } as const;

export default class Doctor extends Command {
  static override summary = 'Say what this machine can run.';
  static override description = 'It starts no broker and fetches nothing. It exits 4 if no drill could run.';
  static override flags = jsonFlag;
  static override examples = ['relcheck doctor'];

  async run(): Promise<void> {
    const { flags } = await this.parse(Doctor);
    const { diagnose } = await import('../src/drill/doctor.js');
    const { hanging, marked } = await import('../src/report/terminal.js');
    const checks = await diagnose();
    const lines = checks.map(({ name, status, text }) =>
      hanging(`${marked(MARKS[status])} ${name.padEnd(12)}`, printable(text), 14),
    );
    this.log(flags.json ? JSON.stringify({ schemaVersion: 1, checks }) : lines.join('\n'));
    if (checks.some(({ status }) => status === 'missing')) process.exitCode = EXIT.cannotRun;
  }
}
