// Macros become loops. Their costs are those of the comprehensions into which the API server expands them.
import { spend } from "../budget.ts";
import { sortByKeys, sortCost } from "../library/lists.ts";
import { childrenOf, type Node, type NodeOf } from "../syntax/tree.ts";
import { OPTIONAL } from "../types.ts";
import { find } from "../values/access.ts";
import { type Entry, entriesOf, isMap, keysOf, mapFrom } from "../values/maps.ts";
import { CelError, holds, noOverload, NONE, optional, type Outcome, type Value } from "../values/value.ts";
import { isError, notBool } from "./guards.ts";
import { absorb } from "./operators.ts";
import type { Writer } from "./writer.ts";

type Macro = NodeOf<"macro">;

/** `result + [item]`: a variable, a list and a call. */
const APPEND_COST = 12;
const CONSTANTS_IN_A_STEP = 2;

const keysToVisit = (name: string, range: Outcome) =>
  isMap(range) && name !== "sortBy" ? keysOf(range) : noOverload(name, range);

function mergeMaps(maps: readonly Value[]): Outcome {
  const entries: Entry[] = [];
  for (const map of maps) {
    if (!isMap(map)) return noOverload("transformMapEntry", map);
    for (const entry of entriesOf(map)) entries.push(entry);
  }
  const merged = mapFrom(entries);
  if (merged instanceof CelError || keysOf(merged).length === entries.length) return merged;
  return new CelError("transformMapEntry gave one key twice");
}

function withLocals(out: Writer, { locals }: Macro, values: string[], write: () => void): void {
  locals.forEach((name, at) => out.locals.push([name, values[at] ?? ""]));
  write();
  out.locals.length -= locals.length;
}

const constantsIn = (node: Node): number =>
  node.value === undefined ? childrenOf(node).reduce((sum, child) => sum + constantsIn(child), 0) : 1;

/** Work on constants costs nothing, and neither does a turn of `filter` and its kin. */
function stepsOfTurn({ name, filter, body }: Macro): number {
  const forConstants = Math.floor((constantsIn(body) + (filter ? constantsIn(filter) : 0)) / CONSTANTS_IN_A_STEP);
  return name === "all" || name === "exists" ? forConstants : forConstants + 1;
}

interface Loop {
  readonly result: string;
  /** The macro's first variable. */
  readonly first: string;
  /** A test that the item at hand is not the last. */
  readonly hasMore: string;
}

/** `break RESULT` in the body leaves the loop and skips `finish`. */
function writeLoop(
  out: Writer,
  node: Macro,
  start: string,
  body: (loop: Loop) => void,
  finish?: (result: string, items: string) => void,
): string {
  const range = out.value(node.range);
  const items = out.assign(range);
  const result = out.assign(start);
  const at = out.name();
  out.charge(1);
  out.flow(
    `${result}:{if(!Array.isArray(${items})){${items}=${out.call(keysToVisit, out.constant(node.name), range)};`,
  );
  out.flow(`if(!Array.isArray(${items})){${result}=${items};break ${result};}}`);
  out.flow(`for(let ${at}=0;${at}<${items}.length;${at}++){`);
  out.checkLimit();
  const steps = stepsOfTurn(node);
  if (steps > 0) out.line(`${out.call(spend, String(steps))};`);
  const item = out.assign(`${items}[${at}]`);
  const isList = `${items}===${range}`;
  const values =
    node.locals.length === 1
      ? [item]
      : [out.assign(`${isList}?${at}:${item}`), out.assign(`${isList}?${item}:${out.call(find, range, item)}`)];
  withLocals(out, node, values, () => body({ result, first: values[0] ?? "", hasMore: `${at}+1<${items}.length` }));
  out.flow("}");
  finish?.(result, items);
  out.flow("}");
  return result;
}

function skipUnless(out: Writer, condition: Node, result: string): void {
  const test = out.value(condition);
  out.flow(`if(${test}!==true){if(${test}===false)continue;${result}=${out.call(notBool, test)};break ${result};}`);
}

function writeQuantifier(out: Writer, node: Macro): string {
  const settling = node.name === "exists";
  const conditionCost = settling ? 3 : 2;
  return writeLoop(out, node, String(!settling), ({ result, hasMore }) => {
    out.charge(conditionCost + 1);
    absorb(out, result, out.value(node.body), settling, `if(${hasMore})c+=${conditionCost};break;`);
  });
}

function writeCount(out: Writer, node: Macro): string {
  const count = ({ result }: Loop) => {
    skipUnless(out, node.body, result);
    out.charge(2);
    out.line(`${result}++;`);
  };
  return writeLoop(out, node, "0", count, (result) => out.line(`c++;${result}=${result}===1;`));
}

function writeCollection(out: Writer, node: Macro): string {
  const { name, filter, body } = node;
  const collect = ({ result, first }: Loop) => {
    const condition = name === "filter" ? body : filter;
    if (condition) skipUnless(out, condition, result);
    const value = name === "filter" ? first : out.value(body);
    out.charge({ filter: APPEND_COST + 1, transformMap: 3, transformMapEntry: 2 }[name as string] ?? APPEND_COST);
    if (name !== "filter") out.flow(`if(${isError(out, value)}){${result}=${value};break ${result};}`);
    out.line(`${result}.push(${name === "transformMap" ? `[${first},${value}]` : value});`);
  };
  return writeLoop(out, node, "[]", collect, (result, items) => {
    if (name === "transformMap") out.line(`${result}=${out.call(mapFrom, result)};`);
    if (name === "transformMapEntry") out.line(`${result}=${out.call(mergeMaps, result)};`);
    if (name !== "sortBy") return;
    out.line(`c+=${out.call(sortCost, result)};`);
    out.checkLimit();
    out.line(`${result}=${out.call(sortByKeys, items, result)};`);
  });
}

function heldToMap(name: string, value: Outcome): Outcome | undefined {
  return holds(OPTIONAL, value) ? value.celValue : noOverload(name, value);
}

function writeOptionalMap(out: Writer, node: Macro): string {
  const costBefore = out.costSoFar();
  const held = out.assign(out.call(heldToMap, out.constant(node.name), out.value(node.range)));
  const costAfter = out.costSoFar();
  const result = out.assign(`${held}===undefined?${out.constant(NONE)}:${held}`);
  out.charge(2);
  out.flow(`if(${held}!==undefined&&!${isError(out, held)}){`);
  // The API server evaluates the optional a second time.
  out.line(`c+=${costAfter}-${costBefore};`);
  out.charge(node.name === "optMap" ? 1 : 0);
  withLocals(out, node, [held], () => {
    const value = out.value(node.body);
    out.flow(`${result}=${node.name === "optMap" ? out.call(optional, value) : value};}`);
  });
  return result;
}

function writeBind(out: Writer, node: Macro): string {
  let result = "";
  withLocals(out, node, [out.value(node.range)], () => (result = out.value(node.body)));
  return result;
}

export function writeMacro(out: Writer, node: Macro): string {
  switch (node.name) {
    case "all":
    case "exists":
      return writeQuantifier(out, node);
    case "existsOne":
      return writeCount(out, node);
    case "optMap":
    case "optFlatMap":
      return writeOptionalMap(out, node);
    case "bind":
      return writeBind(out, node);
    default:
      return writeCollection(out, node);
  }
}
