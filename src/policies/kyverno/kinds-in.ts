// The kinds of the objects that expressions give, as far as their text shows it.
import type { Node } from "../../cel/index.ts";
import { isObject } from "../../kube/json.ts";
import type { KindRef } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import type { Reach } from "./host.ts";
import { isCallOf, READING, resourceOf, textOf, unwrapped } from "./needs.ts";
import { aliasOf, kindAmong } from "./resources.ts";

export interface Kinds {
  /** Of a custom resource whose definition is not among the policies, the plural is guessed or the kind is `*`. */
  readonly kinds: readonly KindRef[];
  /** False if there may be others, which only an evaluation shows. */
  readonly isComplete: boolean;
}

/** `undefined` stands for any kind. */
export type Found = KindRef | undefined;

export function kindNamed(apiVersion: unknown, kind: unknown, { kinds }: Reach): Found {
  if (typeof apiVersion !== "string" || typeof kind !== "string") return undefined;
  return { apiVersion, kind, resource: kindAmong(kinds, apiVersion, "kind", kind)?.resource ?? pluralOf(kind) };
}

function inValue(value: unknown, reach: Reach): Found[] {
  if (Array.isArray(value)) return value.flatMap((it) => inValue(it, reach));
  if (!isObject(value)) return [undefined];
  return value.items ? inValue(value.items, reach) : [kindNamed(value.apiVersion, value.kind, reach)];
}

function inCall(node: Node, reach: Reach): Found[] {
  const ref = isCallOf(node, READING) ? resourceOf(node, reach) : undefined;
  if (!ref) return [undefined];
  const { apiVersion, resource } = ref;
  return [{ apiVersion, resource, kind: kindAmong(reach.kinds, apiVersion, "resource", resource)?.kind ?? "*" }];
}

/** The parts of a node that its objects come from. */
function sourcesOf(node: Node): readonly Node[] | undefined {
  if (node.kind === "list") return node.items.map(({ value }) => value);
  if (node.kind === "choice") return [node.ifTrue, node.ifFalse];
  if (node.kind === "index") return typeof node.key.value === "number" ? [node.operand] : undefined;
  if (node.kind === "select") return node.field === "items" ? [node.operand] : undefined;
  if (node.kind === "call") return ["+", "flatten", "orValue"].includes(node.name) ? node.args : undefined;
  if (node.kind !== "macro") return undefined;
  const body = unwrapped(node.body);
  return [node.name === "filter" || (body.kind === "local" && node.locals.includes(body.name)) ? node.range : body];
}

export function kindsIn(nodes: readonly Node[], reach: Reach, others: readonly Found[] = []): Kinds {
  const found = [...others];
  const all = new Set(nodes.map(unwrapped));
  for (const node of all) {
    const sources = sourcesOf(node);
    const field = (name: string) =>
      node.kind === "map" ? textOf(node.items.find(({ key }) => textOf(key) === name)?.value) : undefined;
    if (node.value !== undefined) found.push(...inValue(node.value, reach));
    else if (sources) for (const source of sources) all.add(unwrapped(source));
    else if (node.kind === "map") found.push(kindNamed(field("apiVersion"), field("kind"), reach));
    else found.push(...inCall(node, reach));
  }
  const distinct = new Map(found.flatMap((it) => (it ? [[aliasOf(it), it] as const] : [])));
  return { kinds: [...distinct.values()], isComplete: !found.includes(undefined) };
}
