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
