// List, map and struct literals.
import { childrenOf, type Item, type Node, type NodeOf } from "../syntax/tree.ts";
import { DYN, isOptionalType, listOf, mapOf, NULL, optionalOf, sameType, type Type, typeText } from "../types.ts";
import { type Entry, mapFrom } from "../values/maps.ts";
import { CelError } from "../values/value.ts";
import { moreGeneral } from "./inference.ts";
import { fieldType } from "./names.ts";
import type { Scope } from "./scope.ts";

const MAY_MIX = new Set(["format", "math.greatest", "math.least"]);

function heldType({ optional, value: { type } }: Item): Type {
  return optional && isOptionalType(type) ? (type.parameters[0] ?? DYN) : type;
}

function checkItems(scope: Scope, items: Item[]): void {
  for (const item of items) {
    item.key &&= scope.check(item.key);
    item.value = item.optional
      ? scope.checkAs(optionalOf(scope.inference.fresh()), item.value)
      : scope.check(item.value);
  }
}

function commonType({ inference }: Scope, types: Type[]): Type {
  if (types.length === 0) return inference.fresh();
  return types.reduce((common, type) => {
    if (!inference.agree([common], [type])) return DYN;
    return type === NULL ? common : moreGeneral(common, type);
  });
}

const isConstant = ({ key, value, optional }: Item) =>
  !optional && value.value !== undefined && (!key || key.value !== undefined);

export function checkList(scope: Scope, node: NodeOf<"list">): Node {
  const { items } = node;
  checkItems(scope, items);
  node.type = listOf(commonType(scope, items.map(heldType)));
  if (items.every(isConstant)) node.value = items.map(({ value }) => value.value ?? null);
  return node;
}

export function checkMap(scope: Scope, node: NodeOf<"map">): Node {
  const { items } = node;
  checkItems(scope, items);
  const keys = items.map(({ key }) => key?.type ?? DYN);
  node.type = mapOf(commonType(scope, keys), commonType(scope, items.map(heldType)));
  if (!items.every(isConstant)) return node;
  const map = mapFrom(items.map(({ key, value }): Entry => [key?.value ?? null, value.value ?? null]));
  if (!(map instanceof CelError)) node.value = map;
  return node;
}

export function checkStruct(scope: Scope, node: NodeOf<"struct">): Node {
  const type = scope.declarations.typeNamed(node.name);
  if (type?.kind !== "struct") scope.fail(node, `undeclared reference: there is no type ${node.name} to make here`);
  checkItems(scope, node.items);
  for (const item of node.items) {
    scope.require(fieldType(scope, item.key ?? node, type, item.key?.value as string), heldType(item), item.value);
  }
  node.type = type;
  return node;
}

function requireAlike(scope: Scope, parts: [Node, Type][]): void {
  const first = parts[0]?.[1] ?? DYN;
  const [node, type] = parts.find(([, other]) => !sameType(first, other)) ?? [];
  if (!node || !type) return;
  scope.fail(node, `a literal mixes the types ${typeText(first)} and ${typeText(type)}: wrap each item in dyn()`);
}

/** Runs last, when each node has its final type. */
export function refuseMixedLiterals(scope: Scope, node: Node): void {
  if (node.kind === "call" && MAY_MIX.has(node.name)) return;
  if (node.kind === "list" || node.kind === "map") {
    requireAlike(
      scope,
      node.items.flatMap(({ key }): [Node, Type][] => (key ? [[key, key.type]] : [])),
    );
    requireAlike(
      scope,
      node.items.map((item) => [item.value, heldType(item)]),
    );
  }
  for (const child of childrenOf(node)) refuseMixedLiterals(scope, child);
}
