// The schemas of Kubernetes' own kinds. In the table a type is a list of `field:TYPE`, where TYPE is one of:
//   s i n b x *   a string, integer, number, boolean, any scalar, anything
//   Name  {}T     another type of the table; a map of T. A ! before either makes it atomic
//   []T  <>T      an atomic list; a set
//   <a,b=c>T      a list whose items are known by a and b, which is c by default
import { own } from "../../../kube/json.ts";
import type { GroupVersionKind } from "../../../sdk/request.ts";
import type { Schema } from "./schema.ts";
import { KINDS, TYPES } from "./table.generated.ts";

const SCALARS: Readonly<Record<string, Schema["type"]>> = {
  s: "string",
  i: "integer",
  n: "number",
  b: "boolean",
  x: "scalar",
  "*": "any",
};

const fieldsByType = new Map<string, Map<string, Schema>>();

function fieldsOf(name: string): Map<string, Schema> {
  let fields = fieldsByType.get(name);
  if (fields) return fields;
  // It is noted before it is filled, since a type may hold itself.
  fieldsByType.set(name, (fields = new Map<string, Schema>()));
  for (const [, field = "", type = ""] of (TYPES[name] ?? "").matchAll(/(\S+):(\S+)/g)) fields.set(field, read(type));
  return fields;
}

function read(text: string): Schema {
  const scalar = own(SCALARS, text);
  if (scalar) return { type: scalar };
  if (text.startsWith("!")) return { ...read(text.slice(1)), isAtomic: true };
  if (text.startsWith("{}")) return { type: "object", element: read(text.slice(2)) };
  if (text.startsWith("[]")) return { type: "list", isAtomic: true, element: read(text.slice(2)) };
  if (!text.startsWith("<")) return { type: "object", fields: fieldsOf(text) };
  const end = text.indexOf(">");
  const pairs = text.slice(1, end).matchAll(/(\w+)(?:=(\w+))?/g);
  const keys = Array.from(pairs, ([, name = "", standard]) => ({ name, standard }));
  return { type: "list", keys, element: read(text.slice(end + 1)) };
}

export function builtInSchema({ group, version, kind }: GroupVersionKind): Schema | undefined {
  const name = own(KINDS, `${group}/${version}/${kind}`);
  return name === undefined ? undefined : read(name);
}

export const metadataSchema = () => read("meta.ObjectMeta");
