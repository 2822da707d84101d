import { FAULTS } from '../faults/all.js';
import type { AppParts, Fault, Probe } from '../faults/fault.js';
import type { Step } from '../model/events.js';
import type { Site } from './survey.js';
import { type Entry, percent, repeated } from './trial.js';

/** One way of using one fault at one site. */
export interface Move {
  fault: Fault;
  probe: Probe;
  site: Site;
  /** This is the best of its process's steps for it. */
  isFirstChoice: boolean;
  odds: number;
}

/** What each finding of the baseline suggests trying. */
const HINTS: Record<string, string[]> = {
  'no-confirms': ['lose-publish'],
  'publish-before-confirm-select': ['lose-publish'],
  'ack-before-confirm': ['lose-publish', 'nack'],
  'no-mandatory': ['unroutable'],
  'transient-messages': ['kill-broker'],
  'transient-queue': ['cut', 'kill-broker'],
  'auto-ack': ['lose-delivery'],
  'no-heartbeat': ['blackhole'],
  'no-dlx': ['poison', 'overflow', 'expire'],
  'dlx-routes-nowhere': ['poison'],
};
const ODDS = { hinted: 10, unaimed: 0.5, secondChoice: 0.25 };
/** After a publish or a delivery, a message is in somebody's hands. */
const BEST_STEPS: Step[] = ['publish', 'deliver', 'confirm', 'ack'];
/** Most faults have done their harm by then. Their full length is one of the variations. */
const BRIEF_MS = 400;

/** Every probe of every fault, at every site that it fits. `findings` are the codes of the baseline's. */
export function movesOf(app: AppParts, sites: Site[], findings: string[]): Move[] {
  const hinted = new Set(findings.flatMap((code) => HINTS[code] ?? []));
  const offWire = app.processes.filter(({ name, load }) => !load && !sites.some(({ process }) => process === name));
  return FAULTS.flatMap((fault) =>
    (fault.probes?.(app, offWire) ?? [{}]).flatMap((probe) => {
      const fitting = (probe.steps ?? fault.on ?? BEST_STEPS).flatMap((step) =>
        sites.filter((site) => site.step === step && (site.process === undefined) === (fault.where === 'broker')),
      );
      return fitting.map((site) => {
        const isFirstChoice = site === fitting.find(({ process }) => process === site.process);
        const odds =
          (probe.odds ?? 1) *
          (hinted.has(fault.name) ? ODDS.hinted : 1) *
          (fault.on || fault.where === 'app' ? 1 : ODDS.unaimed) *
          (isFirstChoice ? 1 : ODDS.secondChoice);
        return { fault, probe, site, isFirstChoice, odds };
      });
    }),
  );
}

export function isShortened({ fault, probe }: Move): boolean {
  return (fault.forMs ?? 0) > BRIEF_MS && probe.settings?.for === undefined;
}

/** The move as entries of a scenario, `position` percent of the way through its site's messages. */
export function entriesOf(move: Move, position: number, changes: Partial<Entry> = {}): Entry[] {
  const { fault, probe, site } = move;
  const who = site.process && { process: site.process };
  const at = { [site.step]: percent(position * site.reach) };
  const brief = isShortened(move) && { for: `${BRIEF_MS}ms` };
  const first: Entry = { fault: fault.name, ...who, at, ...brief, ...probe.settings, ...changes };
  const entries = [first];
  if (probe.partner) {
    const { fault: name, ...settings } = probe.partner;
    entries.push({ fault: name, ...(settings.at !== 'healed' && who), at, ...settings });
  }
  return first.times ? repeated(entries, first.times) : entries;
}
