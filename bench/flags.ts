import { InvalidArgumentError, Option } from "commander";
import { wholeNumber } from "../src/commands/flags.ts";
import { defaultWorkers } from "../src/gateway/pool/size.ts";

export interface CommonFlags {
  readonly out: string;
}

export function positiveNumber(max: number): (text: string) => number {
  return (text) => {
    if (Number(text) > 0 && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a number above 0 and at most ${max}.`);
  };
}

export const seconds = positiveNumber(3600);
export const rate = positiveNumber(1_000_000);
export const milliseconds = positiveNumber(30_000);
export const workerCount = wholeNumber(1, 256);

export const listOf = (parse: (text: string) => number) => (text: string) => text.split(",").map(parse);

export const workersOption = () =>
  new Option("--workers <n>", "the gateway's workers").argParser(workerCount).default(defaultWorkers());

export const connectionsOption = () =>
  new Option("--connections <list>", "calls in flight at once")
    .argParser(listOf(wholeNumber(1, 25)))
    .default([25, 4, 1]);
