/** Counts rows that are equal. */
export class Counter<Row extends object> {
  private readonly rows = new Map<string, Row & { count: number }>();

  add(row: Row, count = 1): void {
    if (count === 0) return;
    const key = JSON.stringify(row);
    const known = this.rows.get(key);
    if (known) known.count += count;
    else this.rows.set(key, { ...row, count });
  }

  mostFirst(): (Row & { count: number })[] {
    return [...this.rows.values()].sort((a, b) => b.count - a.count);
  }
}
