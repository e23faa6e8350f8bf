import type { Program } from "./program.ts";
import { childrenOf, type Lazy, type Node, walk } from "./syntax/tree.ts";

function withLazies(program: Program): Set<Lazy> {
  const all = new Set<Lazy>([program]);
  for (const { lazies } of all) for (const lazy of lazies) all.add(lazy);
  return all;
}

/** Visits each node of a program, and of the lazy variables that it reads. */
export function walkProgram(program: Program, visit: (node: Node) => void): void {
  for (const { tree } of withLazies(program)) walk(tree, visit);
}

function pathOf(node: Node, variable: string): string[] | undefined {
  if (node.kind === "variable") return node.name === variable ? [] : undefined;
  if (node.kind !== "select" && node.kind !== "has" && node.kind !== "index") return undefined;
  const field = node.kind === "index" ? node.key.value : node.field;
  return typeof field === "string" ? pathOf(node.operand, variable)?.concat(field) : undefined;
}

/** The parts of a variable on which a result can depend, each with all that lies below it. `[]` is the whole. */
export function pathsRead(program: Program, variable: string): string[][] {
  const paths = new Map<string, string[]>();
  const visit = (node: Node): void => {
    const path = pathOf(node, variable);
    if (path) paths.set(JSON.stringify(path), path);
    else childrenOf(node).forEach(visit);
  };
  for (const { tree } of withLazies(program)) visit(tree);
  return [...paths.values()];
}
