import type { Recallable } from "../activation.ts";
import type { Overload } from "../overload.ts";
import { DYN, type Type } from "../types.ts";
import type { Value } from "../values/value.ts";

/** An item of a list, map or struct literal. A struct's keys are string literals. */
export interface Item {
  key: Node | undefined;
  value: Node;
  /** Written with `?`: left out if its value is an empty optional. */
  optional: boolean;
}

/** The program of a lazy variable. */
export interface Lazy extends Recallable {
  readonly tree: Node;
  readonly type: Type;
  readonly lazies: ReadonlySet<Lazy>;
}

export type MacroName =
  | "all"
  | "exists"
  | "existsOne"
  | "filter"
  | "map"
  | "transformMap"
  | "transformMapEntry"
  | "sortBy"
  | "optMap"
  | "optFlatMap"
  | "bind";

type Shape =
  | { kind: "literal" }
  /** Only before checking, which makes it one of the next four, or a type's literal. */
  | { kind: "name"; name: string }
  | { kind: "variable"; name: string }
  | { kind: "local"; name: string }
  | { kind: "lazy"; name: string; program: Lazy }
  /** `variables` as a whole. */
  | { kind: "lazies"; programs: ReadonlyMap<string, Lazy> }
  | { kind: "select"; operand: Node; field: string; optional: boolean }
  | { kind: "has"; operand: Node; field: string }
  | { kind: "index"; operand: Node; key: Node; optional: boolean }
  /** An operator's name is its sign, and a function's has its namespace. A method's receiver is its first argument. */
  | { kind: "call"; name: string; isMethod: boolean; args: Node[]; overloads: readonly Overload[] }
  | { kind: "logic"; operator: "&&" | "||"; terms: Node[] }
  | { kind: "choice"; condition: Node; ifTrue: Node; ifFalse: Node }
  | { kind: "list"; items: Item[] }
  | { kind: "map"; items: Item[] }
  | { kind: "struct"; name: string; items: Item[] }
  | { kind: "macro"; name: MacroName; range: Node; locals: string[]; filter: Node | undefined; body: Node };

export type Node = Shape & {
  /** An index into the expression's text. */
  at: number;
  type: Type;
  /** Set if the node is constant. */
  value: Value | undefined;
};

export type NodeOf<Kind extends Node["kind"]> = Extract<Node, { kind: Kind }>;

export function nodeAt(at: number, shape: Shape, type: Type = DYN, value?: Value): Node {
  const node = shape as Node;
  node.at = at;
  node.type = type;
  node.value = value;
  return node;
}

function partsOf(items: readonly Item[]): Node[] {
  const parts: Node[] = [];
  for (const { key, value } of items) {
    if (key) parts.push(key);
    parts.push(value);
  }
  return parts;
}

export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case "select":
    case "has":
      return [node.operand];
    case "index":
      return [node.operand, node.key];
    case "call":
      return node.args;
    case "logic":
      return node.terms;
    case "choice":
      return [node.condition, node.ifTrue, node.ifFalse];
    case "list":
    case "map":
    case "struct":
      return partsOf(node.items);
    case "macro":
      return node.filter ? [node.range, node.filter, node.body] : [node.range, node.body];
    default:
      return [];
  }
}

/** Visits each node, a parent before its children. */
export function walk(node: Node, visit: (node: Node) => void): void {
  visit(node);
  for (const child of childrenOf(node)) walk(child, visit);
}

/** `a.b.c`, if the node is no more than that. */
export function dottedName(node: Node): string | undefined {
  if (node.kind === "name") return node.name;
  if (node.kind !== "select" || node.optional) return undefined;
  const start = dottedName(node.operand);
  return start === undefined ? undefined : `${start}.${node.field}`;
}
