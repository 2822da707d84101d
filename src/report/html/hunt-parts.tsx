import type { VNode } from 'preact';
import type { HuntRun } from '../../model/hunt-result.js';
import { type CoverageSheet, shrunkScenario } from '../hunt-wording.js';
import { Checks, Output, Section, shown, Table } from './parts.js';

export function Coverage({ grids, note, lists }: CoverageSheet): VNode {
  return (
    <div class="card">
      <Section title="What the hunt covered" note={note}>
        <div class="pair">
          {grids.map((grid) => (
            <Table {...grid} />
          ))}
        </div>
      </Section>
      {lists.map(({ title, checks }) => (
        <Section title={title}>
          <Checks checks={checks} />
        </Section>
      ))}
    </div>
  );
}

export function ShrunkScenario({ run }: { run: HuntRun }): VNode | null {
  const scenario = shrunkScenario(run);
  if (!scenario) return null;
  return (
    <Section title="The smallest scenario that fails" note={`${shown(scenario.file)}${scenario.rate}.`}>
      <Output text={scenario.text} />
    </Section>
  );
}
