// An SCC's two lists of sysctls: each entry is a name or a pattern, and no sysctl falls under both lists.
import { each, fault, type Faults } from "./faults.ts";

const MAX_LENGTH = 253;
const PART = /^[a-z0-9](?:[a-z0-9_-]*[a-z0-9])?$/;

function isWellFormed(entry: string): boolean {
  // A final "*" may stand wherever a last letter may.
  return (
    entry.length <= MAX_LENGTH &&
    entry
      .replace(/\*$/, "x")
      .split(".")
      .every((part) => PART.test(part))
  );
}

/** A pattern among `others`, not the entry itself, that covers it. Looking up its prefixes keeps long lists quick. */
function widerPattern(entry: string, others: ReadonlySet<string>): string | undefined {
  for (let length = 0; length <= Math.min(entry.length, MAX_LENGTH); length++) {
    const pattern = `${entry.slice(0, length)}*`;
    if (pattern !== entry && others.has(pattern)) return pattern;
  }
  return undefined;
}

function* listFaults(
  list: string,
  entries: readonly string[],
  overlapOf: (entry: string) => string | undefined,
): Faults {
  if (entries.length > 1 && entries.includes("*")) yield fault(list, '"*" must stand alone');
  yield* each(list, entries, function* (field, entry) {
    if (!isWellFormed(entry)) {
      yield fault(field, `must be a dotted, lower-case name of at most ${MAX_LENGTH} characters, which may end in "*"`);
    }
    const overlap = overlapOf(entry);
    if (overlap !== undefined) yield fault(field, `overlaps with ${JSON.stringify(overlap)} in the other list`);
  });
}

/** Of two entries that overlap the narrower is at fault, and of two equal ones the allowed. */
export function* sysctlFaults(allowed: readonly string[], forbidden: readonly string[]): Faults {
  const [allowedSet, forbiddenSet] = [new Set(allowed), new Set(forbidden)];
  yield* listFaults("allowedUnsafeSysctls", allowed, (entry) =>
    forbiddenSet.has(entry) ? entry : widerPattern(entry, forbiddenSet),
  );
  yield* listFaults("forbiddenSysctls", forbidden, (entry) => widerPattern(entry, allowedSet));
}
