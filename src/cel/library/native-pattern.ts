// V8's patterns are many times quicker than RE2 in JavaScript, but they backtrack, and their syntax differs.
// So V8 gets only patterns of a small common subset, and only texts on which it provably has few ways to try.

/** The ways that V8 may try for each character of the text. */
const MOST_WAYS_PER_CHARACTER = 32;

const PIECE = /\\[!-/:-@[-`{-~dwsntr]|\[\^?(?:\\[!-/:-@[-`{-~dwntr]|[ -Z^-~])+\]|\((?:\?:)?|[^\\[\]{}*+?]/uy;
const REPEAT = /(?:([*+?])|\{(0|[1-9]\d*)(?:(,)(0|[1-9]\d*)?)?\})\??/y;
const MEANINGS = new Map([
  [".", "[^\\n]"],
  ["\\s", "[\\t\\n\\f\\r ]"],
]);

export interface NativePattern {
  /** Has the `g` flag. */
  readonly expression: RegExp;
  /** Whether a search gives the very match that RE2 gives, and never reads far past it. */
  readonly isDirect: boolean;
  /** The most ways that V8 may try for each character of such a text, or `undefined` if those are too many. */
  waysFor(length: number): number | undefined;
}

/** With the `u` flag, JavaScript refuses a needless escape such as `\-`. */
const respell = (piece: string) =>
  MEANINGS.get(piece) ?? piece.replace(/\\([^a-z])/g, (_, sign: string) => `\\x${sign.charCodeAt(0).toString(16)}`);

const mayBeAbsent = (repeat: RegExpExecArray | null) => repeat !== null && /^(?:[*?]|\{0)/.test(repeat[0]);

/** How many counts a repeat allows. */
function countsOf([, sign, least, comma, most]: RegExpExecArray): number {
  if (sign !== undefined) return sign === "?" ? 2 : Infinity;
  return comma === undefined ? 1 : Number(most ?? Infinity) - Number(least) + 1;
}

/** The same pattern for V8, if there is one. `pattern` is valid RE2. */
export function nativePattern(pattern: string): NativePattern | undefined {
  const ignoresCase = pattern.startsWith("(?i)");
  const repeats: number[] = [];
  /** The alternatives of each group that is open, the whole pattern first. */
  const open = [1];
  let branches = 1;
  /** How many repeats come before something that can fail. V8 never goes back into the others. */
  let revisited = 0;
  let beforeGroup = 0;
  /** Where each open group's content begins in `source`. */
  const starts: number[] = [];
  let prefersAlike = true;
  let source = "";
  for (let at = ignoresCase ? "(?i)".length : 0; at < pattern.length;) {
    PIECE.lastIndex = at;
    const piece = PIECE.exec(pattern)?.[0];
    if (piece === undefined) return undefined;
    if (piece.startsWith("(") && open.push(1) === 2) beforeGroup = repeats.length;
    if (piece === "|") open.push((open.pop() ?? 1) + 1);
    if (piece === ")") branches *= open.pop() ?? 1;
    REPEAT.lastIndex = at += piece.length;
    const repeat = REPEAT.exec(pattern);
    // V8 never takes the empty way through an optional group, as in `(a??)?`, if there is another.
    if (piece === ")" && /[|?*{]/.test(source.slice(starts.pop())) && repeat) prefersAlike = false;
    source += respell(piece) + (repeat?.[0] ?? "");
    if (piece.startsWith("(")) starts.push(source.length);
    const cannotFail = mayBeAbsent(repeat) && (piece !== ")" || repeats.length === beforeGroup);
    if (open.length === 1 && !cannotFail) revisited = repeats.length;
    if (!repeat) continue;
    if (piece.startsWith("(") || (piece === ")" && repeat[1] !== "?")) return undefined;
    repeats.push(countsOf(repeat));
    at = REPEAT.lastIndex;
  }
  const isAnchored = source.startsWith("^") && open[0] === 1;
  const tried = repeats.slice(0, revisited);
  const waysFor = (length: number) => {
    let ways = isAnchored ? branches / (length + 1) : branches;
    for (const counts of tried) ways *= Math.min(counts, length + 1);
    return ways <= MOST_WAYS_PER_CHARACTER ? Math.max(ways, 1) : undefined;
  };
  try {
    return {
      expression: new RegExp(source, ignoresCase ? "giu" : "gu"),
      isDirect: prefersAlike && !tried.includes(Infinity),
      waysFor,
    };
  } catch {
    // RE2 allows a little more, such as `^*` and `[\w-.]`.
    return undefined;
  }
}
