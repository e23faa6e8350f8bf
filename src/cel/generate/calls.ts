import type { Overload } from "../overload.ts";
import type { NodeOf } from "../syntax/tree.ts";
import { DYN } from "../types.ts";
import { argumentFor, isBoxedType, resultOf } from "../values/crossing.ts";
import { noOverload } from "../values/value.ts";
import { hasType, isError } from "./guards.ts";
import type { Writer } from "./writer.ts";

function writeRun(out: Writer, overload: Overload, args: string[], result: string, isResolved: boolean): void {
  const { parameters, unguarded, binding } = overload;
  const given = args.map((argument, at) => {
    const type = parameters[at] ?? DYN;
    if (unguarded || !isBoxedType(type)) return argument;
    return out.assign(type.traits ? `${argument}.celValue` : out.call(argumentFor, out.constant(type), argument));
  });
  if (overload.cost && (isResolved || !overload.costsIfResolved)) {
    out.line(`c+=${out.call(overload.cost, ...given)};`);
    out.checkLimit();
  } else out.charge(1);
  if (binding !== undefined) given.push(`b[${out.constant(binding)}]`);
  out.line(`${result}=${out.call(overload.run, ...given)};`);
  if (overload.resultCost) out.line(`if(!${isError(out, result)})c+=${out.call(overload.resultCost, result)};`);
  if (!unguarded && !overload.givesValue && isBoxedType(overload.result)) {
    out.line(`${result}=${out.call(resultOf, out.constant(overload.result), result)};`);
  }
}

/** Of the overloads that the static types leave, the first that fits the values is run. */
export function writeCall(out: Writer, { name, args: nodes, overloads }: NodeOf<"call">): string {
  const args = nodes.map((node) => out.value(node));
  const result = out.assign("undefined");
  const isResolved = overloads.length === 1;
  if (overloads[0]?.unguarded) {
    writeRun(out, overloads[0], args, result, isResolved);
    return result;
  }
  for (const overload of overloads) {
    const { parameters, guards = parameters } = overload;
    const tests = nodes.map((node, at) => hasType(out, guards[at] ?? DYN, node, args[at] ?? ""));
    out.flow(`if(${tests.join("&&") || "true"}){`);
    writeRun(out, overload, args, result, isResolved);
    out.flow("}else");
  }
  out.line(`{c++;${result}=${out.call(noOverload, out.constant(name), ...args)};}`);
  return result;
}
