import type { VNode } from 'preact';
import { formatCount } from '../../model/text.js';
import { benchChecks, benchGist, type BenchSheet } from '../bench-sheet.js';
import { COLOURS } from './chart.js';
import { pageHtml } from './page.js';
import { Checks, Plot, Section, shown, Table } from './parts.js';

/** One chart has no more lines than there are colours. */
const LINES = COLOURS.length;

const colourOf = (position: number): string => COLOURS[position % LINES]!;

export function benchHtml(sheet: BenchSheet): string {
  const { command, verdict, heading, figures, further, advice } = sheet;
  return pageHtml(
    { subject: command, verdict, gist: benchGist(sheet), facts: heading },
    <div class="card">
      <Throughput {...sheet} />
      <Latency {...sheet} />
      {[{ title: 'Figures', ...figures }, ...further].map(({ title, ...grid }) => (
        <Section title={title}>
          <Table {...grid} />
        </Section>
      ))}
      {advice.length > 0 && (
        <Section title="Advice">
          {advice.map(({ message }) => (
            <p>{shown(message)}</p>
          ))}
        </Section>
      )}
      <Section title="Checks">
        <Checks checks={benchChecks(sheet)} />
      </Section>
    </div>,
  );
}

function Throughput({ series, throughput }: BenchSheet): VNode {
  const most = Math.max(1, ...series.map(({ perSecond }) => perSecond));
  return (
    <Section {...throughput}>
      <div class="bars">
        {series.map(({ label, perSecond }, position) => (
          <>
            <span>{shown(label)}</span>
            <div>
              <i style={{ width: `${((100 * perSecond) / most).toFixed(2)}%`, background: colourOf(position) }} />
            </div>
            <b>{formatCount(perSecond)}</b>
          </>
        ))}
      </div>
    </Section>
  );
}

function Latency({ series, latency }: BenchSheet): VNode | null {
  const lines = series.map((one, position) => ({ ...one, colour: colourOf(position) }));
  const groups = Array.from({ length: Math.ceil(lines.length / LINES) }, (_, index) =>
    lines.slice(index * LINES, (index + 1) * LINES).filter(({ latencyCurve }) => latencyCurve.length > 0),
  ).filter(({ length }) => length > 0);
  if (groups.length === 0) return null;
  const nameOf = (percentile: number): string =>
    percentile === 0 ? 'min' : percentile === 100 ? 'max' : `p${percentile}`;
  return (
    <Section title={latency.title} note={`${latency.note} The scale is logarithmic.`}>
      {groups.map((group) => (
        <Plot
          x={group[0]!.latencyCurve.map(({ percentile }) => nameOf(percentile))}
          series={group.map(({ label, colour, latencyCurve }) => ({
            label: shown(label),
            colour,
            values: latencyCurve.map(({ ms }) => ms),
          }))}
          unit="ms"
          logarithmic
          height={320}
        />
      ))}
    </Section>
  );
}
