// The dialect of JSONPath that Rancher redacts audit logs with.

const WORD = "[A-Za-z_-]";
const INDEX = String.raw`[+-]?0*\d{1,18}`;
const OPTIONAL_INDEX = `(?:${INDEX})?`;

const QUOTED = String.raw`\['[^'\\]*(?:\\['\\][^'\\]*)*'\]`;
const UNION = String.raw`\[${WORD}+(?:,${WORD}+)*,?\]`;
const DOTTED = String.raw`\.\.?(?:${UNION}|\*${WORD}*|${WORD}+)|\.\.(?=\.)`;
const SUBSCRIPT = String.raw`\[(?:\*|${OPTIONAL_INDEX}(?:,${INDEX}|(?::${OPTIONAL_INDEX}){0,2}))\]`;

const STEP = new RegExp(`(?:${QUOTED}|${DOTTED})(?:${SUBSCRIPT})?`, "y");

export function jsonPathFault(path: string): string | undefined {
  if (!path.startsWith("$")) return "must be a JSONPath, which begins with $";
  for (let at = 1; at < path.length; at = STEP.lastIndex) {
    STEP.lastIndex = at;
    if (!STEP.test(path))
      return `is no JSONPath from character ${at + 1}; write a name with more than letters, "_" and "-" as ['name']`;
  }
  return undefined;
}
