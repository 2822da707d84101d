import { detailOf } from '../check/run-detail.js';
import { readHistory } from '../history/reader.js';
import { UsageError } from '../model/errors.js';
import type { RunResult } from '../model/result.js';
import type { RunDetail } from '../model/run-detail.js';

/** Nothing for a result that did not come from a history, as that of `verify` does not, even beside one. */
export function storedDetail({ dir, scenario, seed }: RunResult, maxStories: number): RunDetail | undefined {
  if (!dir) return undefined;
  try {
    const history = readHistory(dir);
    return history.plan.scenario === scenario && history.plan.seed === seed ? detailOf(history, maxStories) : undefined;
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
