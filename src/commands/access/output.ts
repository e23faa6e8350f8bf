// Names in RBAC are any text. None of it may move the cursor, start a row or pass for a column.
import { printableJson } from "../../simulator/text.ts";

/** The text itself if it is one plain word, or else a JSON string. */
export const word = (text: string) => (/^[^\p{C}\p{Z}"\\]+$/u.test(text) ? text : printableJson(text));

export function printJson(value: unknown): void {
  console.log(printableJson(value, 2));
}

export function tableOf(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [head, ...rows.map((row) => row.map(word))];
  const widths = head.map((_, column) => lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0));
  const padded = (line: readonly string[]) => line.map((cell, column) => cell.padEnd(widths[column] ?? 0));
  return lines.map((line) => padded(line).join("   ").trimEnd()).join("\n");
}

export const printTable = (...table: Parameters<typeof tableOf>) => console.log(tableOf(...table));
