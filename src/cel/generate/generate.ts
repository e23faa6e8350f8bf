import { compileFunction } from "node:vm";
import type { Code } from "../activation.ts";
import { meter } from "../budget.ts";
import type { Node } from "../syntax/tree.ts";
import { CelError } from "../values/value.ts";
import { writeAggregate } from "./aggregates.ts";
import { writeCall } from "./calls.ts";
import { writeMacro } from "./macros.ts";
import { writeChoice, writeLogic, writeOperator } from "./operators.ts";
import { writeHas, writeLazies, writeLazy, writeLink, writeVariable } from "./selection.ts";
import { Writer } from "./writer.ts";

class Generator extends Writer {
  value(node: Node): string {
    if (node.value !== undefined) return this.constant(node.value);
    switch (node.kind) {
      case "variable":
        return writeVariable(this, node);
      case "local":
        this.charge(1);
        return this.locals.findLast(([name]) => name === node.name)?.[1] ?? "";
      case "lazy":
        return writeLazy(this, node);
      case "lazies":
        return writeLazies(this, node);
      case "select":
      case "index":
        return writeLink(this, node);
      case "has":
        return writeHas(this, node);
      case "call":
        return writeOperator(this, node) ?? writeCall(this, node);
      case "logic":
        return writeLogic(this, node);
      case "choice":
        return writeChoice(this, node);
      case "macro":
        return writeMacro(this, node);
      case "list":
      case "map":
      case "struct":
        return writeAggregate(this, node);
      default:
        throw new Error(`a ${node.kind} was left unchecked`);
    }
  }
}

/** One JavaScript function for a checked tree. */
export function generate(tree: Node, costLimit: number): Code {
  const out = new Generator(costLimit);
  const result = out.value(tree);
  out.checkLimit();
  const report = `${out.constant(meter)}.cost=c;`;
  const overrun = out.constant(new CelError(`cost limit exceeded: the expression costs more than ${costLimit}`, true));
  const source = [
    '"use strict";',
    `const ${out.references.map((_, at) => `k${at}=k[${at}]`).join(",")};`,
    `return(function cel(b,a,g){let ${["c=0", ...out.caches.values()].join(",")};run:{`,
    out.lines.join("\n"),
    `${report}return ${result};}${report}return ${overrun};});`,
  ].join("\n");
  return (compileFunction(source, ["k"]) as (references: unknown[]) => Code)(out.references);
}
