import type { Overload } from "../overload.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { DYN, sameType, type Type } from "../types.ts";
import { CelError, isList, noOverload, noOverloadText, type Outcome } from "../values/value.ts";
import { argumentFor, fits, resultOf } from "../values/crossing.ts";
import { isSimple } from "./inference.ts";
import { expandMacro } from "./macros.ts";
import { globalName } from "./names.ts";
import type { Scope } from "./scope.ts";

/** `sets.contains(a, b)` is parsed as a method of `sets`. */
function resolveNamespace(scope: Scope, node: NodeOf<"call">): void {
  const [receiver] = node.args;
  const namespace = node.isMethod && receiver ? globalName(scope, receiver) : undefined;
  if (namespace === undefined || !scope.declarations.functions.has(`${namespace}.${node.name}`)) return;
  node.name = `${namespace}.${node.name}`;
  node.isMethod = false;
  node.args.shift();
}

function signatureOf({ inference }: Scope, overload: Overload): Pick<Overload, "result" | "parameters"> {
  if (isSimple(overload.result) && overload.parameters.every(isSimple)) return overload;
  const parameters = inference.instantiate([...overload.parameters, overload.result]);
  return { result: parameters.pop() ?? DYN, parameters };
}

function fold(scope: Scope, node: NodeOf<"call">): void {
  const [given, container] = node.args.map(({ value }) => value);
  if (node.name === "in" && isList(container) && container.length === 0) node.value = false;
  if (given === undefined || !node.overloads.some(({ folds }) => folds)) return;
  const overload = node.overloads.find(({ parameters: [type = DYN] }) => fits(type, given));
  if (!overload) scope.fail(node, noOverload(node.name, given).message);
  const value: Outcome = resultOf(overload.result, overload.run(argumentFor(overload.parameters[0] ?? DYN, given)));
  if (value instanceof CelError) scope.fail(node, value.message);
  node.value = value;
}

export function checkCall(scope: Scope, node: NodeOf<"call">): Node {
  const macro = expandMacro(scope, node);
  if (macro) return macro;
  resolveNamespace(scope, node);
  const { inference, declarations } = scope;
  const declared = declarations.functions.get(node.name);
  if (!declared) scope.fail(node, `undeclared reference: there is no function ${node.name}`);
  node.args = node.args.map((argument) => scope.check(argument));
  const given = node.args.map(({ type }) => type);
  const matching: Overload[] = [];
  let type: Type | undefined;
  for (const overload of declared) {
    if (overload.isMethod !== node.isMethod || overload.parameters.length !== given.length) continue;
    const { result, parameters } = signatureOf(scope, overload);
    if (!inference.agree(given, parameters)) continue;
    matching.push(overload);
    const resolved = inference.resolve(result);
    type = !type || sameType(type, resolved) ? resolved : DYN;
  }
  if (!type) {
    const types = given.map((argument) => inference.resolve(argument));
    scope.fail(node, noOverloadText(node.isMethod ? `.${node.name}` : node.name, types));
  }
  node.type = type;
  node.overloads = matching.length === declared.length ? declared : matching;
  const fault = matching[0]?.check?.(node.args);
  if (fault !== undefined) scope.fail(node, fault);
  fold(scope, node);
  return node;
}
