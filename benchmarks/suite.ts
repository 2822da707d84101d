/** One figure beside its target. `met` is left out of a figure that only informs. */
export interface Row {
  what: string;
  measured: string;
  target: string;
  met?: boolean;
}

/** What a suite's file exports. */
export interface Suite {
  measure(): Promise<Row[]>;
}

export function atMost(what: string, value: number, bound: number, detail?: string): Row {
  const measured = value.toFixed(value < 10 ? 2 : 0) + (detail ? ` (${detail})` : '');
  return { what, measured, target: `≤ ${bound}`, met: value <= bound };
}
