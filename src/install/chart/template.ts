// Words a description as a Helm template. Whatever users give is written as JSON, and so stays what it was.
import { expression } from "../operators.ts";
import { Block, Term } from "../terms.ts";
import { toYaml } from "../to-yaml.ts";

/** Gives the lines of one part, where it stands. */
type Place = (part: unknown) => string[];

function scalar(value: unknown): string {
  const isPlain = typeof value === "string" ? !/\{\{|\n/.test(value) : !(value instanceof Term);
  return isPlain ? toYaml(value).trimEnd() : `{{ toJson ${expression(value)} }}`;
}

/** Puts `when` and `each` around a part. */
function controlled(part: unknown, indent: string, place: Place): string[] {
  const around = (action: string, body: unknown) => [
    `${indent}{{- ${action} }}`,
    ...controlled(body, `${indent}  `, place),
    `${indent}{{- end }}`,
  ];
  const block = part instanceof Block ? part.is : undefined;
  if (block?.type === "when") return around(`if ${block.condition.helm}`, block.body);
  if (block?.type !== "each") return part === undefined ? [] : place(part);
  // Named by their depth, so that an inner loop does not hide an outer one's.
  const variable = (name: string) => new Term(`$${name}${indent.length}`, () => undefined);
  const [key, item] = [variable("key"), variable("item")];
  return around(`range ${key.helm}, ${item.helm} := ${block.of.helm}`, block.body(item, key));
}

/** `head` is what comes before the value on its first line: a key, a dash, or the start of a document. */
function lines(head: string, part: unknown, indent: string): string[] {
  const deeper = `${indent}  `;
  const entry = ([key, value]: unknown[]) => lines(`${indent}${scalar(key)}:`, value, deeper);
  const block = part instanceof Block ? part.is : undefined;
  if (block?.type === "yaml") return [`${head} | {{- toYaml ${block.of.helm} | nindent ${indent.length} }}`];
  if (block?.type === "map") return [head, ...block.entries.flatMap((it) => controlled(it, indent, entry as Place))];
  if (part instanceof Term || typeof part !== "object" || part === null || Object.keys(part).length === 0)
    return [`${head} ${scalar(part)}`];
  const [first = "", ...rest] = Array.isArray(part)
    ? part.flatMap((item) => controlled(item, indent, (it) => lines(`${indent}-`, it, deeper)))
    : Object.entries(part).flatMap(([key, field]) => controlled(field, indent, (it) => entry([key, it])));
  const sharesLine = head.trim() === "-" && !first.includes("{{-");
  return sharesLine ? [`${head} ${first.trimStart()}`, ...rest] : [head, first, ...rest];
}

export const toTemplate = (objects: readonly unknown[]): string =>
  `${objects.flatMap((object) => controlled(object, "", (it) => lines("---", it, ""))).join("\n")}\n`;
