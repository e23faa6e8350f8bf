import type { Node } from "../syntax/tree.ts";
import { BOOL, INT, STRING, type Type } from "../types.ts";
import { fits } from "../values/crossing.ts";
import { CelError, holds, isInt } from "../values/value.ts";
import type { Writer } from "./writer.ts";

export const isError = (out: Writer, value: string) =>
  `(typeof ${value}==="object"&&${value} instanceof ${out.constant(CelError)})`;

/** A test that a node's value has a type. Static types prove nothing here, since `dyn` passes for any of them. */
export function hasType(out: Writer, type: Type, node: Node, value: string): string {
  if (node.value !== undefined) return String(fits(type, node.value));
  if (type === STRING) return `typeof ${value}==="string"`;
  if (type === BOOL) return `typeof ${value}==="boolean"`;
  if (type === INT) return out.call(isInt, value);
  if (type.kind === "dyn" || type.kind === "parameter") return `!${isError(out, value)}`;
  if (type.traits && type.kind !== "struct") return out.call(holds, out.constant(type), value);
  return out.call(fits, out.constant(type), value);
}

/** The error that a value is, or makes, where a bool is needed. */
export function notBool(value: unknown): CelError {
  return value instanceof CelError ? value : new CelError("no matching overload: a condition's value is no bool");
}
