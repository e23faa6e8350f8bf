// Variables, fields and indexes. The API server charges 1 for the start of such a chain, and 1 for each link.
import { type Activation, unbound } from "../activation.ts";
import type { Budget } from "../budget.ts";
import type { Lazy, Node, NodeOf } from "../syntax/tree.ts";
import { DYN, opaqueType } from "../types.ts";
import { find, findUnseen, heldBy, read } from "../values/access.ts";
import { Boxed, CelError, optional, type Value } from "../values/value.ts";
import { isError } from "./guards.ts";
import type { Writer } from "./writer.ts";

type Link = NodeOf<"select" | "index" | "has">;

/** One of each kind of value that is no map of JSON, and the empty map. */
const SAMPLES = [{}, [], "", 0, 0n, false, new Boxed(DYN, null), new CelError("")].map(
  (value) => Object(value) as object,
);

/** Whether JavaScript finds this property only where it is a map's own key, so that it can be read with no check. */
const isOnlyOwn = (key: string) => !/^\d/.test(key) && !SAMPLES.some((sample) => key in sample);

const LAZIES = opaqueType<[ReadonlyMap<string, Lazy>, Activation, Budget]>("variables", {
  field([programs, activation, budget], name) {
    const program = programs.get(name);
    return program && (activation.recall(program, budget) as Value);
  },
});

const isLink = (node: Node) => node.kind === "select" || node.kind === "index";
const isChain = (node: Node) => isLink(node) || ["variable", "local", "lazy", "lazies", "choice"].includes(node.kind);

export function isOptionalChain(node: Node): node is NodeOf<"select" | "index"> {
  return isLink(node) && (node.optional || isOptionalChain(node.operand));
}

/** A branch of `?:` or a key. If it is a chain, its start is free. */
export function writeNested(out: Writer, node: Node): string {
  if (isChain(node) && node.kind !== "choice") out.charge(-1);
  return out.value(node);
}

export function writeVariable(out: Writer, { name }: NodeOf<"variable">): string {
  out.charge(1);
  const key = out.constant(name);
  const value = out.assign(name in Object.prototype ? out.call(find, "b", key) : `b[${key}]`);
  out.line(`if(${value}===undefined)${value}=${out.call(unbound, key)};`);
  return value;
}

export function writeLazy(out: Writer, { program }: NodeOf<"lazy">): string {
  out.charge(2);
  const cache = out.caches.get(program) ?? out.name();
  out.caches.set(program, cache);
  out.line(`if(${cache}===undefined)${cache}=a.recall(${out.constant(program)},g);`);
  return cache;
}

export function writeLazies(out: Writer, { programs }: NodeOf<"lazies">): string {
  out.charge(1);
  return out.assign(`new ${out.constant(Boxed)}(${out.constant(LAZIES)},[${out.constant(programs)},a,g])`);
}

/** The container and the key of a link, and a quick read that gives `undefined` if it does not settle the matter. */
function writeParts(out: Writer, node: Link): [container: string, key: string, quick: string | undefined] {
  const { operand } = node;
  if (!isChain(operand)) out.charge(1);
  const container = isOptionalChain(operand) ? writeHeld(out, operand) : out.value(operand);
  const spelt = node.kind === "index" ? node.key.value : node.field;
  const key = node.kind === "index" ? writeNested(out, node.key) : out.constant(spelt);
  return [container, key, typeof spelt === "string" && isOnlyOwn(spelt) ? `${container}?.[${key}]` : undefined];
}

function writeFind(out: Writer, [container, key, quick]: ReturnType<typeof writeParts>): string {
  if (!quick) return out.assign(out.call(find, container, key));
  const found = out.assign(quick);
  out.line(`if(${found}===undefined)${found}=${out.call(findUnseen, container, key)};`);
  return found;
}

/** What an optional holds, or `undefined`. A chain with `.?` so makes no optional at all. */
export function writeHeld(out: Writer, node: Node): string {
  if (!isOptionalChain(node)) return out.assign(out.call(heldBy, out.value(node)));
  const parts = writeParts(out, node);
  const found = writeFind(out, parts);
  out.line(`if(${found}!==undefined&&${found}!==${parts[0]})c++;`);
  return found;
}

export function writeHas(out: Writer, node: NodeOf<"has">): string {
  const found = writeFind(out, writeParts(out, node));
  return out.assign(`${found}===undefined?false:${isError(out, found)}?${found}:true`);
}

export function writeLink(out: Writer, node: NodeOf<"select" | "index">): string {
  if (isOptionalChain(node as Node)) return out.assign(out.call(optional, writeHeld(out, node)));
  const [container, key, quick] = writeParts(out, node);
  out.charge(1);
  const slow = out.call(read, container, key, String(node.kind === "select" || node.key.value !== undefined));
  const value = out.assign(
    quick ?? `typeof ${key}==="number"&&Array.isArray(${container})?${container}[${key}]:undefined`,
  );
  // A link that only passes an error on is free.
  out.line(`if(${value}===undefined&&(${value}=${slow})===${container})c--;`);
  return value;
}
