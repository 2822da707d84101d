import Table from 'cli-table3';

export interface Column<Row> {
  head: string;
  cell(row: Row): string;
  /** Figures are aligned right, and these left. */
  label?: boolean;
  hidden?: boolean;
}

export function benchTable<Row>(allColumns: Column<Row>[], rows: Row[]): string {
  const columns = allColumns.filter(({ hidden }) => !hidden);
  const table = new Table({
    head: columns.map(({ head }) => head),
    colAligns: columns.map(({ label }) => (label ? 'left' : 'right')),
    style: { head: [], border: [], compact: true },
  });
  for (const row of rows) table.push(columns.map((column) => column.cell(row)));
  return table.toString();
}

/** About three significant digits, and a dash for what was not measured. */
export function figure(value: number | null): string {
  return value === null ? '–' : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}
