import { own } from "../../kube/json.ts";
import { dottedName, type Node, nodeAt, type NodeOf } from "../syntax/tree.ts";
import {
  BOOL,
  DOUBLE,
  DYN,
  INT,
  isOptionalType,
  NULL,
  optionalOf,
  STRING,
  type Type,
  typeType,
  UINT,
} from "../types.ts";
import { noOverloadText, typeOf, typeValue } from "../values/value.ts";
import { LAZY_ROOT } from "./declarations.ts";
import type { Scope } from "./scope.ts";

const KEY_TYPES: readonly Type[] = [STRING, INT, UINT, DOUBLE, BOOL];

/** A dotted name as the declarations have it. A macro's variable hides all names that begin with its own. */
export function globalName(scope: Scope, node: Node): string | undefined {
  let root = node;
  while (root.kind === "select") root = root.operand;
  if (root.kind !== "name") return undefined;
  const start = root.name;
  if (start.startsWith(".")) return dottedName(node)?.slice(1);
  return scope.locals.some(([local]) => local === start) ? undefined : dottedName(node);
}

/** The API server forgets the structs and opaque types in a lazy variable's type. */
function lazyType(type: Type): Type {
  if (type.kind === "list" || type.kind === "map") return { ...type, parameters: type.parameters.map(lazyType) };
  return type.kind === "primitive" || type.name.startsWith("google.protobuf.") ? type : DYN;
}

function resolveGlobal(scope: Scope, node: Node): Node | undefined {
  const name = globalName(scope, node);
  if (name === undefined) return undefined;
  const { declarations, lazies } = scope;
  const declared = declarations.variables.get(name);
  if (declared) return nodeAt(node.at, { kind: "variable", name }, declared);
  if (name === LAZY_ROOT && lazies.size > 0) return nodeAt(node.at, { kind: "lazies", programs: lazies });
  if (node.kind === "select" && name === `${LAZY_ROOT}.${node.field}` && !declarations.variables.has(LAZY_ROOT)) {
    const program = lazies.get(node.field) ?? scope.fail(node, `${name} is not declared before this expression`);
    return nodeAt(node.at, { kind: "lazy", name: node.field, program }, lazyType(program.type));
  }
  const type = declarations.typeNamed(name);
  return type && nodeAt(node.at, { kind: "literal" }, typeType(type), typeValue(type));
}

export function checkName(scope: Scope, node: NodeOf<"name">): Node {
  const { name } = node;
  const local = scope.locals.findLast(([known]) => known === name);
  if (local) return nodeAt(node.at, { kind: "local", name }, local[1]);
  return resolveGlobal(scope, node) ?? scope.fail(node, `undeclared reference: there is no variable ${name}`);
}

/** The type that is looked into, and whether an optional holds it. */
function containerOf(scope: Scope, operand: Node): [Type, boolean] {
  const type = scope.inference.resolve(operand.type);
  return isOptionalType(type) ? [type.parameters[0] ?? DYN, true] : [type, false];
}

export function fieldType(scope: Scope, node: Node, container: Type, field: string): Type {
  if (container.kind === "map") return container.parameters[1] ?? DYN;
  if (container.fields)
    return own(container.fields, field) ?? scope.fail(node, `${container.name} has no field ${field}`);
  if (container.kind === "parameter") scope.inference.agree([DYN], [container]);
  else if (container.kind !== "dyn" && container.kind !== "struct") {
    scope.fail(node, `a value of type ${scope.describe(container)} has no fields`);
  }
  return DYN;
}

export function checkSelect(scope: Scope, node: NodeOf<"select">): Node {
  return resolveGlobal(scope, node) ?? checkField(scope, node);
}

export function checkField(scope: Scope, node: NodeOf<"select">): NodeOf<"select"> {
  const operand = (node.operand = scope.check(node.operand));
  const [container, isHeld] = containerOf(scope, operand);
  let type = fieldType(scope, node, container, node.field);
  if (operand.kind === "lazies") {
    const program = operand.programs.get(node.field);
    if (!program) scope.fail(node, `${LAZY_ROOT}.${node.field} is not declared before this expression`);
    operand.programs = new Map([[node.field, program]]);
    type = lazyType(program.type);
  }
  node.type = isHeld || node.optional ? optionalOf(type) : type;
  return node;
}

export function checkIndex(scope: Scope, node: NodeOf<"index">): Node {
  node.operand = scope.check(node.operand);
  node.key = scope.check(node.key);
  const { inference } = scope;
  // `null` passes for an optional.
  const [container, isHeld] = node.operand.type === NULL ? [DYN, true] : containerOf(scope, node.operand);
  const { kind, parameters } = container;
  const keyType = kind === "list" ? INT : (parameters[0] ?? DYN);
  if (!["list", "map", "dyn", "parameter"].includes(kind) || !inference.agree([node.key.type], [keyType])) {
    scope.fail(node, noOverloadText("[]", [container, inference.resolve(node.key.type)]));
  }
  const { value } = node.key;
  if (value !== undefined && !KEY_TYPES.includes(typeOf(value))) {
    scope.fail(node.key, `a value of type ${typeOf(value).name} cannot be an index`);
  }
  const type = parameters.at(-1) ?? DYN;
  // Where several kinds of container would fit, the API server does not even know that the result is an optional.
  const isVague = kind === "dyn" && (!isHeld || inference.agree([node.key.type], [INT]));
  node.type = (isHeld || node.optional) && !isVague ? optionalOf(type) : type;
  return node;
}
