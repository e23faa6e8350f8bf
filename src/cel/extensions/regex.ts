import { spend } from "../budget.ts";
import { patternOf } from "../library/compiled-pattern.ts";
import { matchesIn } from "../library/patterns.ts";
import { fn, type Library } from "../overload.ts";
import { INT, listOf, optionalOf, STRING } from "../types.ts";
import { spendOnText } from "../values/text.ts";
import { CelError, type Int } from "../values/value.ts";

/** In `template`, `\0` to `\9` stand for groups and `\\` for a backslash. A negative limit is none. */
function replace(text: string, source: string, template: string, limit: Int = -1): string | CelError {
  const pattern = patternOf(source);
  if (pattern instanceof CelError) return pattern;
  spend(template.length);
  // What follows a backslash is at the odd places.
  const parts = template.split(/\\([^]?)/);
  const isKnown = (sign: string) => sign === "\\" || (/\d/.test(sign) && Number(sign) <= pattern.re2.groupCount());
  let replaced = "";
  let copied = 0;
  for (const match of matchesIn(text, pattern, limit)) {
    replaced += text.slice(copied, match.start());
    copied = match.end();
    for (const [at, part] of parts.entries()) {
      if (at % 2 === 1 && !isKnown(part)) return new CelError("a \\ in the replacement names no group of the pattern");
      const added = at % 2 === 0 || part === "\\" ? part : (match.group(Number(part)) ?? "");
      spendOnText(8 + added.length);
      replaced += added;
    }
  }
  return replaced + text.slice(copied);
}

/** Each match, or what its one group caught if that is not empty. */
function extractAll(text: string, source: string, limit: Int = -1): string[] | CelError {
  const pattern = patternOf(source);
  if (pattern instanceof CelError) return pattern;
  const group = pattern.re2.groupCount();
  if (group > 1) return new CelError("a pattern to extract with has at most one capturing group");
  const found = Array.from(matchesIn(text, pattern, limit), (match) => match.group(group) ?? "");
  return group === 0 ? found : found.filter((caught) => caught !== "");
}

function extract(text: string, source: string): string | undefined | CelError {
  const found = extractAll(text, source, 1);
  return found instanceof CelError ? found : found[0];
}

export const REGEX: Library = {
  overloads: [
    fn("regex.replace", [STRING, STRING, STRING], STRING, replace),
    fn("regex.replace", [STRING, STRING, STRING, INT], STRING, replace),
    fn("regex.extract", [STRING, STRING], optionalOf(STRING), extract),
    fn("regex.extractAll", [STRING, STRING], listOf(STRING), extractAll),
  ],
};
