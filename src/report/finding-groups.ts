import type { Finding, RunResult } from '../model/result.js';

export interface FindingGroup {
  title: string;
  findings: Finding[];
}

export function findingGroups({ findings }: RunResult): Record<'causes' | 'risks', FindingGroup> {
  const causes = findings.filter(({ explains }) => explains > 0);
  const risks = findings.filter(({ explains }) => explains === 0);
  return {
    causes: { title: 'Why it failed', findings: causes },
    risks: { title: causes.length > 0 ? 'Also seen' : 'Risks seen', findings: risks },
  };
}

/** Each finding once, of those that the runs which are told in full do not have. */
export function otherRisks(runs: RunResult[], told: RunResult[]): FindingGroup {
  const key = ({ code, process }: Finding): string => `${code} ${process}`;
  const shown = new Set(told.flatMap(({ findings }) => findings.map(key)));
  const others = runs.flatMap(({ findings }) => findings).filter((finding) => !shown.has(key(finding)));
  return { title: 'Risks seen', findings: [...new Map(others.map((finding) => [key(finding), finding])).values()] };
}
