import type { ComponentChildren, VNode } from 'preact';
import type { RunResult } from '../../model/result.js';
import { clipped, plural, printable } from '../../model/text.js';
import type { FindingGroup } from '../finding-groups.js';
import type { Grid } from '../grids.js';
import type { Chart } from './chart.js';

const LONGEST_TEXT = 1000;
const LONGEST_OUTPUT = 4000;
const MARKS = { pass: '✓', fail: '✗', inconclusive: '?', skipped: '–' };

/** Preact escapes markup. This also shows control and bidi characters, which would hide or reorder text. */
export function shown(text: string, most = LONGEST_TEXT): string {
  return clipped(text, most);
}

export function Mark({ status }: { status: RunResult['verdict'] }): VNode {
  return (
    <span class={`mark ${status}`} role="img" aria-label={status}>
      {MARKS[status]}
    </span>
  );
}

export function Section(props: { title: string; note?: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h3>{props.title}</h3>
      {props.note && <p class="dim note">{props.note}</p>}
      {props.children}
    </section>
  );
}

export function Plot(chart: Chart): VNode {
  return (
    <div class="chart" style={{ minHeight: `${chart.height}px` }} data-chart={JSON.stringify(chart)}>
      <noscript>The charts need JavaScript.</noscript>
    </div>
  );
}

export function Table({ head, rows, figures }: Grid<string | VNode>): VNode {
  const alignment = (column: number): string | undefined => (figures.includes(column) ? 'figure' : undefined);
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {head.map((title, column) => (
              <th class={alignment(column)}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, column) => (
                <td class={alignment(column)}>{typeof cell === 'string' ? shown(cell) : cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Output({ text }: { text: string }): VNode {
  const lines = text.slice(0, LONGEST_OUTPUT).split('\n').map(printable);
  return <pre>{[...lines, ...(text.length > LONGEST_OUTPUT ? ['…'] : [])].join('\n')}</pre>;
}

/** A check's further lines are a process's output. */
export function Checks({ checks }: { checks: { status: RunResult['verdict']; text: string }[] }): VNode {
  const items = checks.map(({ status, text }) => {
    const [first = '', ...output] = text.split('\n');
    return (
      <li>
        <Mark status={status} />
        <div>
          {shown(first)}
          {output.length > 0 && <Output text={output.join('\n')} />}
        </div>
      </li>
    );
  });
  return <ul class="checks">{items}</ul>;
}

export function Findings({ title, findings }: FindingGroup): VNode | null {
  if (findings.length === 0) return null;
  return (
    <Section title={title}>
      {findings.map(({ code, message, fix, explains }) => (
        <div class={`finding ${explains > 0 ? 'fail' : 'inconclusive'}`}>
          <p>
            <code>{shown(code)}</code>
            {explains > 0 && <span class="dim"> accounts for {plural(explains, 'message')}</span>}
          </p>
          <p>{shown(message)}</p>
          <p>
            <b>Fix:</b> {shown(fix)}
          </p>
        </div>
      ))}
    </Section>
  );
}
