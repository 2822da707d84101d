import { Command } from '@oclif/core';
import { jsonFlag } from '../src/cli/flags.js';

export default class Init extends Command {
  static override summary = 'Write an app file, and a GitHub Actions job that asserts zero loss.';
  static override description =
    'It writes relcheck.yaml and .github/workflows/relcheck.yml in the current folder. It overwrites nothing, and exits 2 if both are there.';
  static override flags = jsonFlag;
  static override examples = ['relcheck init'];

  async run(): Promise<void> {
    const { flags } = await this.parse(Init);
    const { writeStarterFiles } = await import('../src/init/starter-files.js');
    const files = writeStarterFiles();
    if (flags.json) return this.log(JSON.stringify({ schemaVersion: 1, files }));
    for (const { path, written } of files)
      this.log(written ? `Wrote ${path}` : `Kept ${path}, which was there already`);
    if (files[0]!.written)
      this.log('\nChange the lines marked EDIT in relcheck.yaml, then run: relcheck chaos lost-acks');
  }
}
