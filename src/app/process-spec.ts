export interface Readiness {
  /** May hold variables. */
  port?: string;
  log?: string;
  timeout: number;
}

export interface ProcessSpec {
  name: string;
  run: string;
  env: Record<string, string>;
  replicas: number;
  /** The load is over when this exits 0. */
  load: boolean;
  /** `true` is after a crash or a kill; `always` after exit 0 too. */
  restart: boolean | 'always';
  ready: Readiness;
  /** Another name by which a drill may aim at it. */
  role?: string;
}

/** Shell commands that take something which the app depends on away, and bring it back. */
export interface Dependency {
  stop: string;
  start: string;
}

/** Where an app's commands run. */
export interface Shell {
  cwd: string;
  env: NodeJS.ProcessEnv;
}
