import { build, encodeIntoCompressedBase64 } from 'hdr-histogram-js';
import type { ConfirmRow, Percentiles } from '../model/bench-result.js';

const CURVE = [0, 10, 25, 50, 75, 90, 95, 97.5, 99, 99.5, 99.75, 99.9, 99.95, 99.975, 99.99, 99.999, 100];

/** Durations in milliseconds, to three significant digits, in memory that does not grow with their number. */
export class Latencies {
  private readonly micros = build({ bitBucketSize: 64, numberOfSignificantValueDigits: 3 });

  get count(): number {
    return this.micros.totalCount;
  }

  record(ms: number, count = 1): void {
    this.micros.recordValueWithCount(Math.max(1, Math.round(ms * 1000)), count);
  }

  at(percentile: number): number {
    return this.micros.getValueAtPercentile(percentile) / 1000;
  }

  percentiles(): Percentiles {
    if (this.count === 0) return { p50: null, p99: null, p999: null, max: null };
    return { p50: this.at(50), p99: this.at(99), p999: this.at(99.9), max: this.at(100) };
  }

  curve(): ConfirmRow['latencyCurve'] {
    return this.count === 0 ? [] : CURVE.map((percentile) => ({ percentile, ms: this.at(percentile) }));
  }

  /** From 0 to 1. */
  shareAbove(ms: number): number {
    // The histogram tells the value at a rank and not the reverse, so this searches for the rank.
    let within = 0;
    for (let most = this.count; within < most;) {
      const rank = Math.ceil((within + most) / 2);
      if (this.at((100 * (rank - 0.5)) / this.count) <= ms) within = rank;
      else most = rank - 1;
    }
    return (this.count - within) / this.count;
  }

  encode(): string {
    return encodeIntoCompressedBase64(this.micros);
  }
}
