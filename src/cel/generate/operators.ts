// Operators that skip an operand, and the commonest of the others, written out in place.
import { comparisonCost, equals, isIn } from "../library/operators.ts";
import type { Node, NodeOf } from "../syntax/tree.ts";
import { OPTIONAL } from "../types.ts";
import { Boxed, isList, noOverload, NONE, type Value } from "../values/value.ts";
import { isError, notBool } from "./guards.ts";
import { isOptionalChain, writeHeld, writeNested } from "./selection.ts";
import type { Writer } from "./writer.ts";

/** Up to this many strings, comparing each is quicker than hashing. */
const SHORT_LIST = 6;

/** Takes in one operand of `&&` or `||`. The value `settling` ends the matter, and even drops an earlier error. */
export function absorb(out: Writer, result: string, operand: string, settling: boolean, leave: string): void {
  const keepError = `if(${result}===${!settling})${result}=${out.call(notBool, operand)};`;
  out.flow(`if(${operand}!==${!settling}){if(${operand}===${settling}){${result}=${settling};${leave}}${keepError}}`);
}

export function writeLogic(out: Writer, { operator, terms }: NodeOf<"logic">): string {
  const settling = operator === "||";
  const result = out.assign(String(!settling));
  out.line(`${result}:{`);
  for (const term of terms) absorb(out, result, out.value(term), settling, `break ${result};`);
  out.flow("}");
  return result;
}

export function writeChoice(out: Writer, { condition, ifTrue, ifFalse }: NodeOf<"choice">): string {
  const result = out.assign(out.value(condition));
  out.flow(`if(${result}===true){`);
  out.flow(`${result}=${writeNested(out, ifTrue)};}else if(${result}===false){`);
  out.flow(`${result}=${writeNested(out, ifFalse)};}else ${result}=${out.call(notBool, result)};`);
  return result;
}

function writeNot(out: Writer, operand: string): string {
  return out.assign(`typeof ${operand}==="boolean"?!${operand}:${out.call(noOverload, '"!"', operand)}`);
}

function writeEquality(out: Writer, left: Node, right: Node, isEqual: boolean): string {
  const [a, b] = [out.value(left), out.value(right)];
  const [fixed, other] = right.value === undefined ? [left.value, b] : [right.value, a];
  const isIdentity = typeof fixed === "string" || typeof fixed === "boolean" || fixed === null;
  if (isIdentity && (typeof fixed !== "string" || fixed.length <= 10)) {
    if (fixed !== "") out.line(`if(${other}!=="")c++;`);
  } else out.line(`c+=${out.call(comparisonCost, a, b)};`);
  if (isIdentity) return out.assign(`${a}===${b}?${isEqual}:${isError(out, other)}?${other}:${!isEqual}`);
  const result = out.assign(out.call(equals, a, b));
  return isEqual ? result : writeNot(out, result);
}

/** The API server makes a set of a constant list of scalars, and charges nothing for a look into it. */
function writeInConstant(out: Writer, left: Node, list: readonly Value[]): string | undefined {
  const isScalar = (item: Value) =>
    typeof item !== "object" || (item instanceof Boxed && ["uint", "double"].includes(item.celType.name));
  if (!list.every(isScalar)) return undefined;
  const wanted = out.value(left);
  if (!list.every((item) => typeof item === "string")) return out.assign(out.call(isIn, wanted, out.constant(list)));
  const test =
    list.length > SHORT_LIST
      ? `${out.constant(new Set(list))}.has(${wanted})`
      : list.map((item) => `${wanted}===${out.constant(item)}`).join("||");
  return out.assign(`${test}||${isError(out, wanted)}&&${wanted}`);
}

function writeFallback(out: Writer, first: string, isEmpty: string, fallback: Node): string {
  const result = out.assign(first);
  out.flow(`if(${isEmpty}){`);
  out.flow(`${result}=${out.value(fallback)};}`);
  return result;
}

const isNone = (value: unknown) =>
  value === NONE || (value instanceof Boxed && value.celType.name === OPTIONAL.name && value.celValue === undefined);

/** `undefined`, with nothing written, if the call is an ordinary one. */
export function writeOperator(
  out: Writer,
  { name, isMethod, args: [left, right] }: NodeOf<"call">,
): string | undefined {
  if (!left) return undefined;
  if (name === "!") {
    out.charge(1);
    return writeNot(out, out.value(left));
  }
  if (name === "hasValue" && isMethod && isOptionalChain(left)) {
    out.charge(1);
    const held = writeHeld(out, left);
    return out.assign(`${isError(out, held)}?${held}:${held}!==undefined`);
  }
  if (!right) return undefined;
  if (name === "==" || name === "!=") return writeEquality(out, left, right, name === "==");
  if (name === "in" && isList(right.value)) return writeInConstant(out, left, right.value);
  if (name === "orValue" && isMethod) {
    const held = writeHeld(out, left);
    return writeFallback(out, held, `${held}===undefined`, right);
  }
  if (name !== "or" || !isMethod) return undefined;
  const first = out.value(left);
  return writeFallback(out, first, out.call(isNone, first), right);
}
