import { LRUCache } from "lru-cache";
import { RE2JS, RE2JSException } from "re2js";
import { scanCost, spend } from "../budget.ts";
import { fn, type Library, method } from "../overload.ts";
import type { Node } from "../syntax/tree.ts";
import { BOOL, INT, listOf, STRING } from "../types.ts";
import { CelError, type Int } from "../values/value.ts";
import { type NativePattern, nativePattern } from "./native-pattern.ts";

export const MOST_PATTERN_CHARACTERS = 10_000;
const STEPS_TO_COMPILE = 100;

export interface Pattern {
  readonly re2: RE2JS;
  readonly size: number;
  readonly native: NativePattern | undefined;
}

const compiled = new LRUCache<string, Pattern>({ max: 2000, maxSize: 500_000, sizeCalculation: ({ size }) => size });

export function patternOf(source: string): Pattern | CelError {
  const known = compiled.get(source);
  if (known) return known;
  if (source.length > MOST_PATTERN_CHARACTERS)
    return new CelError(`a pattern has at most ${MOST_PATTERN_CHARACTERS} characters`);
  spend((source.length + 10) * STEPS_TO_COMPILE);
  try {
    const re2 = RE2JS.compile(source);
    const pattern = { re2, size: re2.programSize(), native: nativePattern(source) };
    spend(pattern.size * STEPS_TO_COMPILE);
    compiled.set(source, pattern);
    return pattern;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    // What follows the fault's name quotes the pattern, which may come from a Secret.
    return new CelError(`the pattern is not valid RE2: ${error.message.split(": ")[1] ?? "it is malformed"}`);
  }
}

function matches(text: string, source: string): boolean | CelError {
  const pattern = patternOf(source);
  if (pattern instanceof CelError) return pattern;
  spend((text.length * pattern.size) / 16);
  return pattern.native?.suits(text.length) ? pattern.native.expression.test(text) : pattern.re2.test(text);
}

type Matcher = ReturnType<RE2JS["matcher"]>;

/** Stops at each match as Go finds them: an empty one right after another does not count. A negative limit is none. */
export function* matchesIn(text: string, pattern: Pattern, limit: Int): Generator<Matcher> {
  spend((text.length * pattern.size) / 4);
  const matcher = pattern.re2.matcher(text);
  let lastEnd = -1;
  for (let from = 0, count = 0; count !== limit && from <= text.length && matcher.find(from);) {
    spend(20 + (text.length - from) / 256);
    const end = matcher.end();
    const isEmpty = end === matcher.start();
    from = isEmpty ? end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1) : end;
    if (end === lastEnd) continue;
    lastEnd = end;
    count++;
    yield matcher;
  }
}

function findAll(text: string, source: string, limit: Int = -1): string[] | CelError {
  const pattern = patternOf(source);
  return pattern instanceof CelError
    ? pattern
    : Array.from(matchesIn(text, pattern, limit), (match) => match.group() ?? "");
}

function find(text: string, source: string): string | CelError {
  const found = findAll(text, source, 1);
  return found instanceof CelError ? found : (found[0] ?? "");
}

export const matchCost = (textLength: number, patternLength: number) =>
  scanCost(textLength + 1) * Math.ceil(patternLength / 4);

const MATCHES = {
  cost: (text: string, source: string) => matchCost(text.length, source.length),
  check([, source]: readonly Node[]) {
    const pattern = typeof source?.value === "string" ? patternOf(source.value) : undefined;
    return pattern instanceof CelError ? pattern.message : undefined;
  },
};

export const PATTERNS: Library = {
  overloads: [
    method("matches", [STRING, STRING], BOOL, matches, MATCHES),
    fn("matches", [STRING, STRING], BOOL, matches, { ...MATCHES, cost: () => 1 }),
    method("find", [STRING, STRING], STRING, find, MATCHES),
    method("findAll", [STRING, STRING], listOf(STRING), findAll, MATCHES),
    method("findAll", [STRING, STRING, INT], listOf(STRING), findAll, MATCHES),
  ],
};
