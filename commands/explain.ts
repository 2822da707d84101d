import { Args, Command, Flags } from '@oclif/core';
import { outFlag } from '../src/cli/drill-flags.js';
import { jsonFlag } from '../src/cli/flags.js';
import { jsonText, printable } from '../src/model/text.js';

export default class Explain extends Command {
  static override summary = "Tell one message's story, across app, wire, faults and broker.";
  static override args = { id: Args.string({ description: "The message's id.", required: true, ignoreStdin: true }) };
  static override flags = {
    run: Flags.string({ summary: "A run's folder. By default the newest run that knows the id.", helpValue: 'DIR' }),
    ...outFlag,
    ...jsonFlag,
  };
  static override examples = [
    'relcheck explain o-81',
    'relcheck explain o-81 --run .relcheck/20270102-101500123-lost-acks-3f2a',
  ];

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Explain);
    const { explain } = await import('../src/drill/explain.js');
    const { storyText } = await import('../src/report/story-text.js');
    const { hanging } = await import('../src/report/terminal.js');
    const story = explain(args.id, flags.run ?? flags.out);
    const heading = hanging('', printable([story.scenario, story.app, story.dir].join(' · ')));
    this.log(flags.json ? jsonText({ schemaVersion: 1, ...story }) : `${heading}\n\n${storyText(story)}`);
  }
}
