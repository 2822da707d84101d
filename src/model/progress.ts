/** Where long work says what it is doing. */
export interface Progress {
  /** A new phase: worth a line in a log. */
  step(text: string): void;
  /** A figure within the phase that changes many times a second. */
  detail(text: string): void;
}

export const SILENT: Progress = { step() {}, detail() {} };
