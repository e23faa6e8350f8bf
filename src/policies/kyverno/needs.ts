// What a policy's expressions need of the cluster and the network, as far as their text shows it.
import { walk, type Node } from "../../cel/index.ts";
import type { Read, Reads } from "../../sdk/reads.ts";
import { PolicyFault, type Spot } from "../common/errors.ts";
import { namespaceObjects } from "../common/review.ts";
import type { KyvernoExpressions } from "./environments.ts";
import type { Reach } from "./host.ts";
import { isListed } from "./outside/outside.ts";
import {
  aliasOf,
  ANY_KIND,
  API_VERSION,
  isAccessReview,
  isPathStep,
  kindAmong,
  type ResourceRef,
} from "./resources.ts";
import { HOST } from "./libraries/hosted.ts";

type Call = Extract<Node, { kind: "call" }>;

/** What a node stands for, past `dyn()` and variables. */
export function unwrapped(node: Node): Node {
  if (node.kind === "lazy") return unwrapped(node.program.tree);
  return node.kind === "call" && node.name === "dyn" && node.args[0] ? unwrapped(node.args[0]) : node;
}

export function textOf(node: Node | undefined): string | undefined {
  const value = node && unwrapped(node).value;
  return typeof value === "string" ? value : undefined;
}

export const isCallOf = (node: Node, name: RegExp): node is Call => node.kind === "call" && name.test(node.name);

export const READING = /^resource\.(?:get|list)$/i;

/** The resource that a call of `resource.*` names, and its further arguments. */
export function resourceOf({ args }: Call, { kinds }: Reach): (ResourceRef & { rest: Node[] }) | undefined {
  const first = args[0] && unwrapped(args[0]);
  const byKind = first && isCallOf(first, /^resource\.toGVR$/i) ? first : undefined;
  const [apiVersion, name] = (byKind?.args ?? args).map(textOf);
  if (!apiVersion || !name) return undefined;
  const resource = byKind ? kindAmong(kinds, apiVersion, "kind", name)?.resource : name;
  return resource ? { apiVersion, resource, rest: args.slice(byKind ? 1 : 2) } : undefined;
}

function callsIn(all: readonly KyvernoExpressions[], name: RegExp): { call: Call; at: Spot; text: string }[] {
  const calls: ReturnType<typeof callsIn> = [];
  for (const { program, at } of all.flatMap(({ placed }) => placed))
    if (program.reads.has(HOST))
      walk(program.tree, (node) => {
        if (isCallOf(node, name)) calls.push({ call: node, at, text: program.text });
      });
  return calls;
}

function readOf(call: Call, reach: Reach): Read | undefined {
  const ref = resourceOf(call, reach);
  if (!ref || !/^[a-z\d-]+$/.test(ref.resource) || !API_VERSION.test(ref.apiVersion)) return undefined;
  const { apiVersion, resource } = ref;
  const known = kindAmong(reach.kinds, apiVersion, "resource", resource);
  if (reach.home !== undefined && known?.namespaced === false) return undefined;
  const namespace = reach.home ?? (known?.namespaced ? textOf(ref.rest[0]) : undefined);
  const namespaces = namespace && isPathStep(namespace) ? [namespace] : undefined;
  const read = { apiVersion, resource, kind: known?.kind ?? "*", namespaces };
  // The snapshot never holds a Secret's data.
  if (known && aliasOf(ref) !== "v1/secrets") return read;
  return { ...read, watch: false, verbs: [/get$/i.test(call.name) ? "get" : "list"] };
}

function joined(left: Read | undefined, right: Read): Read {
  if (!left) return right;
  const union = <T>(one?: readonly T[], other?: readonly T[]) => one && other && [...new Set([...one, ...other])];
  return { ...right, namespaces: union(left.namespaces, right.namespaces), verbs: union(left.verbs, right.verbs) };
}

export function readsOf(all: readonly KyvernoExpressions[], reach: Reach): Reads {
  const reads: Record<string, Read> = {};
  if (all.some((it) => it.reads("namespaceObject"))) reads.namespaces = namespaceObjects;
  for (const { call } of callsIn(all, READING)) {
    reads.anyKind = ANY_KIND;
    const read = readOf(call, reach);
    if (read) reads[aliasOf(read)] = joined(reads[aliasOf(read)], read);
  }
  return reads;
}

export const asksAccess = (all: readonly KyvernoExpressions[]) => callsIn(all, /^resource\.post$/i).length > 0;

export const varies = (expressions: KyvernoExpressions) =>
  callsIn([expressions], /^(?:time\.now|(?:random\.)?random)$/).length > 0;

const REACHING_OUT = /^(?:(?:http\.)?(?:get|post)|image\.getMetadata|globalContext\.get|resource\.post)$/i;

function lackOf(call: Call, reach: Reach): string | undefined {
  if (reach.home !== undefined) return "a namespaced policy can reach nothing outside its namespace";
  if (call.name.startsWith("globalContext")) return "Sluice keeps no GlobalContextEntry; resource.List is as quick";
  if (call.name.startsWith("resource")) {
    const ref = resourceOf(call, reach);
    return ref && !isAccessReview(ref) ? "Sluice posts nothing but a SubjectAccessReview" : undefined;
  }
  if (reach.httpHosts.length === 0) return "kyverno.httpHosts lists no host that policies may call";
  const text = call.name.startsWith("http") ? textOf(call.args[0]) : undefined;
  const url = text && URL.canParse(text) ? new URL(text) : undefined;
  return url && !isListed(url, reach.httpHosts) ? `kyverno.httpHosts does not list the host ${url.host}` : undefined;
}

/** Throws a `PolicyFault` for a call that could never succeed in a cluster. */
export function refuseLacks(expressions: KyvernoExpressions, reach: Reach): void {
  for (const { call, at, text } of callsIn([expressions], REACHING_OUT)) {
    const lack = lackOf(call, reach);
    const name = call.isMethod ? `http.${call.name}` : call.name;
    if (lack) throw new PolicyFault(`it calls ${name}, but ${lack}`, at, text.slice(0, call.at));
  }
}
