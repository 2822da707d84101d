import type { CheckResult, RunResult } from '../../model/result.js';
import type { Facts } from '../facts.js';

export type Measured = Pick<RunResult, 'accepted' | 'counts' | 'unplaced' | 'faults' | 'windowMs'>;

export type Check = (facts: Facts, measured: Measured) => CheckResult[];
