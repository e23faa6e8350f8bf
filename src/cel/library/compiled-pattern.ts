import { LRUCache } from "lru-cache";
import { RE2JS, RE2JSException } from "re2js";
import { spend } from "../budget.ts";
import { CelError } from "../values/value.ts";
import { type NativePattern, nativePattern } from "./native-pattern.ts";

const MOST_CHARACTERS = 10_000;
const MOST_EXPANDED = 50_000;
const STEPS_TO_COMPILE = 100;
/** A class such as `\pL` has hundreds of ranges. */
const STEPS_FOR_A_UNICODE_CLASS = 20_000;

export interface Pattern {
  readonly re2: RE2JS;
  readonly size: number;
  readonly native: NativePattern | undefined;
}

const PART = /\\Q[^]*?(?:\\E|$)|\\[^]|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]])*\]?|\{(\d+)(?:,(\d*))?\}|[^]/g;

/** About how many parts a pattern has once its counted repeats are written out, which RE2 does as it compiles. */
function expandedLength(source: string): number {
  /** The length so far, at the start of each open group. */
  const starts: number[] = [];
  let length = 0;
  let last = 0;
  for (const [part, least, most] of source.matchAll(PART)) {
    if (part === "(") starts.push(length);
    length += least === undefined ? 1 : last * Number(most || least);
    if (part === ")") last = length - (starts.pop() ?? 0);
    else if (least === undefined) last = 1;
  }
  return length;
}

const compiled = new LRUCache<string, Pattern>({ max: 2000, maxSize: 500_000, sizeCalculation: ({ size }) => size });

export function patternOf(source: string): Pattern | CelError {
  const known = compiled.get(source);
  if (known) return known;
  if (source.length > MOST_CHARACTERS) return new CelError(`a pattern has at most ${MOST_CHARACTERS} characters`);
  spend((source.length + 10) * STEPS_TO_COMPILE);
  const expanded = expandedLength(source);
  if (expanded > MOST_EXPANDED) return new CelError(`a pattern has at most ${MOST_EXPANDED} parts, with its repeats`);
  spend(expanded * STEPS_TO_COMPILE + (source.split(/\\p/i).length - 1) * STEPS_FOR_A_UNICODE_CLASS);
  try {
    const re2 = RE2JS.compile(source);
    const pattern = { re2, size: re2.programSize(), native: nativePattern(source) };
    compiled.set(source, pattern);
    return pattern;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    // What follows the fault's name quotes the pattern, which may come from a Secret.
    return new CelError(`the pattern is not valid RE2: ${error.message.split(": ")[1] ?? "it is malformed"}`);
  }
}
