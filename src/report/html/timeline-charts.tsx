import type { VNode } from 'preact';
import type { Timeline } from '../../model/run-detail.js';
import { COLOURS } from './chart.js';
import { Plot, Section, shown } from './parts.js';

const [BLUE, GREEN, AMBER, VIOLET] = COLOURS;
const seconds = (ms: number): number => Math.round(ms * 10) / 10_000;

export function TimelineCharts({ timeline, group }: { timeline: Timeline; group: string }): VNode {
  const { accepted, confirmed, applied, windowMs, faults } = timeline;
  const bands = faults.map(({ fromMs, toMs }) => ({ from: seconds(fromMs), to: seconds(toMs) }));
  const common = { x: timeline.atMs.map(seconds), bands, group, height: 170 };
  const backlog = accepted.map((count, step) => count - applied[step]!);
  return (
    <>
      <Section
        title="Timeline"
        note="Distinct messages so far, while anything moved. Faults are shaded. Drag to zoom, double-click to go back."
      >
        <Plot
          {...common}
          height={280}
          unit="messages"
          bands={bands.map((band, index) => ({ ...band, label: shown(faults[index]!.fault) }))}
          series={[
            { label: 'accepted', values: accepted, colour: BLUE },
            { label: 'applied', values: applied, colour: GREEN },
            // Last, so that its dashes lie on top where it runs with another line.
            { label: 'confirmed', values: confirmed, colour: AMBER, look: 'dashed' },
          ]}
        />
      </Section>
      <div class="pair">
        <Section title="Backlog" note="Accepted, and not yet applied.">
          <Plot
            {...common}
            unit="messages"
            series={[{ label: 'backlog', values: backlog, colour: BLUE, look: 'area' }]}
          />
        </Section>
        <Section title="Inconsistency window" note="From accepted to applied, by when it was applied.">
          <Plot {...common} unit="ms" series={[{ label: 'longest', values: windowMs, colour: VIOLET, look: 'bars' }]} />
        </Section>
      </div>
    </>
  );
}
