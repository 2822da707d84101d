import type * as z from 'zod';

export type Path = readonly PropertyKey[];

export interface Problem {
  path: Path;
  cause: string;
}

const TYPE_NAMES: Record<string, string> = {
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
  array: 'a list',
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
};

/** Puts the schema's complaints in a reader's words. Unknown keys come first, as one typo causes other complaints. */
export function explainIssues(issues: z.core.$ZodIssue[], base: Path = []): Problem[] {
  const isTypo = (issue: z.core.$ZodIssue): number => Number(issue.code === 'unrecognized_keys');
  return issues.toSorted((a, b) => isTypo(b) - isTypo(a)).flatMap((issue) => explain(issue, [...base, ...issue.path]));
}

function explain(issue: z.core.$ZodIssue, path: Path): Problem[] {
  if (issue.code === 'unrecognized_keys') return [{ path: [...path, issue.keys[0]!], cause: issue.message }];
  if (issue.code === 'invalid_key') return explainIssues(issue.issues, path);
  if (issue.code === 'invalid_type') {
    const expected = `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
    return [
      {
        path,
        cause: issue.input === undefined ? `is missing; ${expected}` : `${expected}, not ${describe(issue.input)}`,
      },
    ];
  }
  if (issue.code === 'invalid_union') {
    // The form that the writer meant is the one of the right type that went wrong least.
    const fitting = issue.errors.filter(
      (branch) => !branch.some(({ code, path: own }) => code === 'invalid_type' && own.length === 0),
    );
    const [meant] = fitting.toSorted((a, b) => a.length - b.length);
    if (meant) return explainIssues(meant, path);
  }
  return [{ path, cause: issue.message }];
}

function describe(value: unknown): string {
  if (value === null) return 'nothing';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'string' && value.length > 40 ? 'text' : JSON.stringify(value);
}
