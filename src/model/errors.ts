export const EXIT = { pass: 0, fail: 1, usage: 2, inconclusive: 3, cannotRun: 4 } as const;

/** An ending that is no verdict. `code` is what `--json` reports. */
export abstract class RelcheckError extends Error {
  abstract readonly exitCode: number;

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
    this.name = new.target.name;
  }
}

/** A bad flag or a bad file. */
export class UsageError extends RelcheckError {
  readonly exitCode: number = EXIT.usage;
}

/** The machine, the broker or the app would not let the run take place. */
export class CannotRunError extends RelcheckError {
  readonly exitCode: number = EXIT.cannotRun;
}

export function messageOf(error: unknown): string {
  // A failed connection to a name with several addresses has an empty message of its own.
  if (error instanceof AggregateError && error.message === '') return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
