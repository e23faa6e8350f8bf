import type { RE2JS } from "re2js";
import { scanCost, spend } from "../budget.ts";
import { fn, type Library, method, type Operand } from "../overload.ts";
import { BOOL, INT, listOf, STRING } from "../types.ts";
import { CelError, type Int } from "../values/value.ts";
import { type Pattern, patternOf } from "./compiled-pattern.ts";

const STEPS_FOR_A_MATCH = 20;

/** Pays for one search, and gives V8's pattern if that is to do it. */
function prepare({ native, size }: Pattern, { length }: string): RegExp | undefined {
  const ways = native?.waysFor(length);
  spend(ways === undefined ? 20 + (length * size) / 4 : (length * size * ways) / 256);
  if (!native || ways === undefined) return undefined;
  native.expression.lastIndex = 0;
  return native.expression;
}

function matches(text: string, source: string): boolean | CelError {
  const pattern = patternOf(source);
  if (pattern instanceof CelError) return pattern;
  // RE2's own `test` would keep up to 8 MiB of states for each pattern.
  return prepare(pattern, text)?.test(text) ?? pattern.re2.matcher(text).find();
}

const pastCharacter = (text: string, at: number) => at + ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

type Matcher = ReturnType<RE2JS["matcher"]>;

/** Stops at each match as Go finds them: an empty one right after another does not count. A negative limit is none. */
export function* matchesIn(text: string, pattern: Pattern, limit: Int): Generator<Matcher> {
  spend((text.length * pattern.size) / 4);
  const matcher = pattern.re2.matcher(text);
  let lastEnd = -1;
  for (let from = 0, count = 0; count !== limit && from <= text.length && matcher.find(from);) {
    const end = matcher.end();
    // To settle on a match, a search may have read all the rest.
    spend(STEPS_FOR_A_MATCH + (pattern.native?.isDirect ? pattern.size : ((text.length - end) * pattern.size) / 4));
    from = end === matcher.start() ? pastCharacter(text, end) : end;
    if (end === lastEnd) continue;
    lastEnd = end;
    count++;
    yield matcher;
  }
}

/** The same matches, by V8. */
function findNatively(text: string, expression: RegExp, limit: Int): string[] {
  const found: string[] = [];
  for (let lastEnd = -1; found.length !== limit;) {
    const match = expression.exec(text)?.[0];
    if (match === undefined) break;
    spend(STEPS_FOR_A_MATCH);
    if (expression.lastIndex !== lastEnd) found.push(match);
    lastEnd = expression.lastIndex;
    if (match === "") expression.lastIndex = pastCharacter(text, lastEnd);
  }
  return found;
}

function findAll(text: string, source: string, limit: Int = -1): string[] | CelError {
  const pattern = patternOf(source);
  if (pattern instanceof CelError) return pattern;
  const expression = pattern.native?.isDirect && prepare(pattern, text);
  if (expression) return findNatively(text, expression, limit);
  return Array.from(matchesIn(text, pattern, limit), (match) => match.group() ?? "");
}

function find(text: string, source: string): string | CelError {
  const found = findAll(text, source, 1);
  return found instanceof CelError ? found : (found[0] ?? "");
}

export const matchCost = (textLength: number, patternLength: number) =>
  scanCost(textLength + 1) * Math.ceil(patternLength / 4);

const MATCHES = {
  cost: (text: string, source: string) => matchCost(text.length, source.length),
  check([, source]: readonly Operand[]) {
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
