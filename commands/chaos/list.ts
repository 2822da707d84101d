import { Command } from '@oclif/core';
import { jsonFlag } from '../../src/cli/flags.js';

export default class ChaosList extends Command {
  static override summary = 'List the built-in drills.';
  static override flags = jsonFlag;
  static override examples = ['relcheck chaos list', 'relcheck chaos list --json'];

  async run(): Promise<void> {
    const { flags } = await this.parse(ChaosList);
    const { listDrills } = await import('../../src/drill/list.js');
    const { drillsText } = await import('../../src/report/drills-text.js');
    const drills = listDrills();
    this.log(flags.json ? JSON.stringify({ schemaVersion: 1, drills }) : drillsText(drills));
  }
}
