import { InvalidArgumentError, Option } from "commander";
import type { SourceFlags } from "../../services/open-source.ts";

export interface AccessFlags extends SourceFlags {
  readonly output: "table" | "json";
}

export const outputOption = () =>
  new Option("-o, --output <format>", "how to print the answer").choices(["table", "json"]).default("table");

/** An unset shell variable must not turn into another question. */
export function notEmpty(text: string): string {
  if (text === "") throw new InvalidArgumentError("Expected some text.");
  return text;
}
