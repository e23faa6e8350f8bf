export type Cell = string | number | undefined;

/** Headings, each with the way to its cell. */
export type Columns<Row> = Readonly<Record<string, (row: Row) => Cell>>;

/** Three digits, or all before the point. */
export function figure(value: number | undefined): string {
  if (value === undefined || !Number.isFinite(value)) return "-";
  const digits = Number.isInteger(value) || Math.abs(value) >= 100 ? 0 : Math.abs(value) >= 10 ? 1 : 2;
  return value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export function formatTable<Row>(rows: readonly Row[], columns: Columns<Row>): string {
  const padded = Object.entries(columns).map(([heading, cellOf]) => {
    const cells = rows.map(cellOf);
    const texts = [heading, ...cells.map((cell) => (typeof cell === "string" ? cell : figure(cell)))];
    const width = Math.max(...texts.map(({ length }) => length));
    const isText = cells.some((cell) => typeof cell === "string");
    return texts.map((text) => (isText ? text.padEnd(width) : text.padStart(width)));
  });
  const line = (at: number) => padded.map((column) => column[at]).join("  ");
  return Array.from({ length: rows.length + 1 }, (_, at) => line(at).trimEnd()).join("\n");
}
