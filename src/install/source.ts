export interface Wanted {
  /** The package's name, the same in conda-forge and Debian. */
  name: string;
  /** A version or its first parts, such as 4.2. */
  version?: string;
  /** Taken, where a source has a choice, if no version is asked for. */
  preferred?: string;
  /** Which of its Debian dependencies must be unpacked with it even if the system has them. */
  bundled?: RegExp;
}

/** Somewhere to get a program from, without root. */
export interface Source {
  name: string;
  /** The tool that it works through, if this machine has it. */
  tool(): string | undefined;
  install(wanted: Wanted, prefix: string): Promise<void>;
}

export function versionMatches(version: string, wanted: string | undefined): boolean {
  return wanted === undefined || `${version}.`.startsWith(`${wanted}.`);
}
