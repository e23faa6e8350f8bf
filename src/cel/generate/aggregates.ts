import type { NodeOf } from "../syntax/tree.ts";
import { OPTIONAL, type Type } from "../types.ts";
import { type Entry, mapFrom } from "../values/maps.ts";
import { box, CelError, holds, type Outcome } from "../values/value.ts";
import { isError } from "./guards.ts";
import type { Writer } from "./writer.ts";

const COSTS = { list: 10, map: 30, struct: 40 };

function optionalItem(value: Outcome): Outcome | undefined {
  if (holds(OPTIONAL, value)) return value.celValue;
  return value instanceof CelError ? value : new CelError("an item that is marked with ? must be an optional");
}

const structFrom = (type: Type, entries: Entry[]) => box(type, mapFrom(entries));

/** A list, map or struct literal. The first error among its parts is its value. */
export function writeAggregate(out: Writer, { kind, items, type }: NodeOf<"list" | "map" | "struct">): string {
  out.charge(COSTS[kind]);
  const result = out.assign("[]");
  const leaveOnError = (part: string) => out.flow(`if(${isError(out, part)}){${result}=${part};break ${result};}`);
  out.line(`${result}:{`);
  for (const item of items) {
    out.line("{");
    const key = item.key && out.value(item.key);
    if (key && item.key?.value === undefined) leaveOnError(key);
    const given = out.value(item.value);
    const value = item.optional ? out.assign(out.call(optionalItem, given)) : given;
    if (item.optional || item.value.value === undefined) leaveOnError(value);
    const push = `${result}.push(${key ? `[${key},${value}]` : value});}`;
    out.line(item.optional ? `if(${value}!==undefined)${push}` : push);
  }
  if (kind === "map") out.line(`${result}=${out.call(mapFrom, result)};`);
  if (kind === "struct") out.line(`${result}=${out.call(structFrom, out.constant(type), result)};`);
  out.flow("}");
  return result;
}
