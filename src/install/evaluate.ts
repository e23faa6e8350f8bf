import { Block, Term, type Inputs } from "./terms.ts";
import { toYaml } from "./to-yaml.ts";

/** As Helm has it: an empty list or map is false too. */
export const isEmpty = (value: unknown) => !value || (typeof value === "object" && Object.keys(value).length === 0);

export const sortedEntries = (map: object) =>
  Object.entries(map).sort(([left], [right]) => (left < right ? -1 : 1)) as [string, unknown][];

const known = (value: unknown) => new Term("", () => value);

/** What a part comes to: one value, but for `when` and `each`. */
function expand(part: unknown, inputs: Inputs): unknown[] {
  if (part instanceof Term) return [part.get(inputs)];
  if (part instanceof Block) return expandBlock(part, inputs);
  if (Array.isArray(part)) return [part.flatMap((item) => expand(item, inputs))];
  if (typeof part !== "object" || part === null) return part === undefined ? [] : [part];
  const entries = Object.entries(part).flatMap(([key, field]) => expand(field, inputs).map((value) => [key, value]));
  return [Object.fromEntries(entries)];
}

function expandBlock({ is: block }: Block, inputs: Inputs): unknown[] {
  if (block.type === "when") return isEmpty(block.condition.get(inputs)) ? [] : expand(block.body, inputs);
  if (block.type === "map") return [Object.fromEntries(evaluate(block.entries, inputs) as [string, unknown][])];
  if (block.type === "yaml") return [toYaml(block.of.get(inputs))];
  const items = block.of.get(inputs);
  const entries = Array.isArray(items) ? [...items.entries()] : sortedEntries(items);
  return entries.flatMap(([key, item]) => expand(block.body(known(item), known(key)), inputs));
}

export const evaluate = (part: unknown, inputs: Inputs): unknown => expand(part, inputs)[0];
