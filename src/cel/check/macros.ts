import { type MacroName, type Node, nodeAt, type NodeOf } from "../syntax/tree.ts";
import { BOOL, DYN, INT, listOf, mapOf, optionalOf, type Type } from "../types.ts";
import { checkField } from "./names.ts";
import type { Scope } from "./scope.ts";

/** By the name as written and the number of arguments: the macro, and how many variables it takes. */
const MACROS = new Map<string, [MacroName, number]>([
  ["all/2", ["all", 1]],
  ["all/3", ["all", 2]],
  ["exists/2", ["exists", 1]],
  ["exists/3", ["exists", 2]],
  ["exists_one/2", ["existsOne", 1]],
  ["exists_one/3", ["existsOne", 2]],
  ["existsOne/2", ["existsOne", 1]],
  ["existsOne/3", ["existsOne", 2]],
  ["filter/2", ["filter", 1]],
  ["map/2", ["map", 1]],
  ["map/3", ["map", 1]],
  ["transformList/3", ["map", 2]],
  ["transformList/4", ["map", 2]],
  ["transformMap/3", ["transformMap", 2]],
  ["transformMap/4", ["transformMap", 2]],
  ["transformMapEntry/3", ["transformMapEntry", 2]],
  ["transformMapEntry/4", ["transformMapEntry", 2]],
  ["sortBy/2", ["sortBy", 1]],
  ["optMap/2", ["optMap", 1]],
  ["optFlatMap/2", ["optFlatMap", 1]],
]);

function localName(scope: Scope, node: Node): string {
  if (node.kind === "name" && !node.name.startsWith(".") && node.name !== "__result__") return node.name;
  return scope.fail(node, "expected a plain name for the macro's variable");
}

/** `math.greatest(a, b, c)` is `math.greatest([a, b, c])`, whose items may differ in type. */
function gatherNumbers(scope: Scope, call: NodeOf<"call">, name: string, args: Node[]): Node {
  const items = args.map((value) => ({ key: undefined, value, optional: false }));
  const given = args.length > 2 ? [nodeAt(call.at, { kind: "list", items })] : args;
  return scope.check(nodeAt(call.at, { kind: "call", name, isMethod: false, args: given, overloads: [] }));
}

/** The checked macro that a call stands for, if any. */
export function expandMacro(scope: Scope, call: NodeOf<"call">): Node | undefined {
  const [first, ...rest] = call.args;
  if (!first) return undefined;
  if (!call.isMethod) {
    if (call.name !== "has" || rest.length > 0) return undefined;
    if (first.kind !== "select" || first.optional) scope.fail(first, "has() takes a field, as in has(a.b)");
    const { operand, field } = checkField(scope, first);
    return nodeAt(call.at, { kind: "has", operand, field }, BOOL);
  }
  const qualified = first.kind === "name" ? `${first.name}.${call.name}` : "";
  if (scope.declarations.macros.has(qualified)) {
    if (qualified !== "cel.bind") return gatherNumbers(scope, call, qualified, rest);
    const [local, range, body] = rest;
    if (!local || !range || !body || rest.length > 3) return undefined;
    const locals = [localName(scope, local)];
    return scope.check(nodeAt(call.at, { kind: "macro", name: "bind", range, locals, filter: undefined, body }));
  }
  const [name, count] = MACROS.get(`${call.name}/${rest.length}`) ?? [];
  const body = rest.pop();
  if (!name || !body) return undefined;
  const locals = rest.splice(0, count).map((local) => localName(scope, local));
  if (locals[0] === locals[1]) scope.fail(call, "the macro's two variables need different names");
  return scope.check(nodeAt(call.at, { kind: "macro", name, range: first, locals, filter: rest[0], body }));
}

function localTypes(scope: Scope, { name, range, locals }: NodeOf<"macro">): Type[] {
  const { inference } = scope;
  if (name === "bind") return [inference.resolve(range.type)];
  if (name === "optMap" || name === "optFlatMap") {
    const held = inference.fresh();
    scope.require(optionalOf(held), range.type, range);
    return [inference.resolve(held)];
  }
  const type = inference.resolve(range.type);
  if (type.kind === "list") return locals.length === 2 ? [INT, ...type.parameters] : [...type.parameters];
  if (type.kind === "map" && name !== "sortBy") return [...type.parameters];
  if (type.kind !== "dyn" && type.kind !== "parameter") {
    scope.fail(range, `a macro cannot go through a value of type ${scope.describe(type)}`);
  }
  inference.agree([DYN], [type]);
  return [DYN, DYN];
}

function resultType(scope: Scope, { name, body }: NodeOf<"macro">, first: Type): Type {
  const { inference } = scope;
  const bodyAs = (type: Type) => {
    scope.require(type, body.type, body);
    return inference.resolve(type);
  };
  switch (name) {
    case "bind":
      return body.type;
    case "optMap":
      return optionalOf(body.type);
    case "optFlatMap":
      return body.type.kind === "dyn" ? DYN : bodyAs(optionalOf(inference.fresh()));
    case "map":
      return listOf(body.type);
    case "transformMap":
      return mapOf(first, body.type);
    case "transformMapEntry":
      return bodyAs(mapOf(inference.fresh(), inference.fresh()));
    case "sortBy":
      if (
        !scope.declarations.functions.get("sort")?.some((sort) => inference.agree(sort.parameters, [listOf(body.type)]))
      ) {
        scope.fail(body, `values of type ${scope.describe(body.type)} have no order`);
      }
      return listOf(first);
    default:
      bodyAs(BOOL);
      return name === "filter" ? listOf(first) : BOOL;
  }
}

export function checkMacro(scope: Scope, node: NodeOf<"macro">): Node {
  node.range = scope.check(node.range);
  const types = localTypes(scope, node);
  node.locals.forEach((name, at) => scope.locals.push([name, types[at] ?? DYN]));
  node.filter &&= scope.checkAs(BOOL, node.filter);
  node.body = scope.check(node.body);
  scope.locals.length -= node.locals.length;
  node.type = resultType(scope, node, types[0] ?? DYN);
  return node;
}
