import type { BrokerOptions } from '../broker/options.js';

export interface VerifyOptions extends Pick<BrokerOptions, 'url' | 'tls' | 'rabbitmq' | 'rabbitmqHome'> {
  /** An app file, or built-in. By default that of `run`, else ./relcheck.yaml if there is one, else the built-in pipeline. */
  app?: string;
  /** The stored run whose RELCHECK_DIR to read. By default the app's newest, if its ledgers use that variable. */
  run?: string;
  /** Where runs are kept. */
  out?: string;
  /** The wait before an id that looks wrong is read again. By default 10 seconds. */
  graceMs?: number;
  /** Queues whose depth to look at, besides those that the app file names. They need `url`. */
  queues?: string[];
  /** A file for every offending id. */
  idsOut?: string;
  /** Hand the lost and stalled ids to the app file's repair command, and verify again. */
  repair?: boolean;
}
