import type { Activation, Code } from "./activation.ts";
import { Budget, meter, OUT_OF_BUDGET, overrunIn } from "./budget.ts";
import { generate } from "./generate/generate.ts";
import { type Lazy, type Node, walk } from "./syntax/tree.ts";
import type { Type } from "./types.ts";
import type { Outcome } from "./values/value.ts";

let programs = 0;

/** A compiled expression. Equal expressions of one environment, over equal lazy variables, are one object. */
export class Program implements Lazy {
  readonly id = programs++;
  readonly text: string;
  /** Checked: names are resolved, macros are recognised, and each node has its type. */
  readonly tree: Node;
  readonly type: Type;
  /** The lazy variables that it reads itself. */
  readonly lazies = new Set<Lazy>();
  /** The bindings on which the result depends, through lazy variables too. */
  readonly reads = new Set<string>();
  /** Whether it calls a function that has an effect, or whose result varies. */
  volatile = false;
  /** Generated at the first call: most policies of a large plan never meet a request. */
  code: Code;
  newestKeeper = 0;
  place = 0;
  /** How often it has been compiled. Keeping its result pays only if that is more than once. */
  uses = 0;

  constructor(text: string, tree: Node, type: Type, costLimit: number) {
    this.text = text;
    this.tree = tree;
    this.type = type;
    this.code = (...given) => (this.code = generate(tree, costLimit))(...given);
    walk(tree, (node) => this.#note(node));
  }

  /** The value, or a `CelError`. Throws only what a host's function throws, such as a `Pending`. */
  evaluate(activation: Activation, budget = new Budget()): Outcome {
    return this.#run(activation, budget, false);
  }

  /** As `evaluate`, but the activation keeps the result for the next caller, whose budget still pays for it. */
  evaluateShared(activation: Activation, budget = new Budget()): Outcome {
    return this.#run(activation, budget, !this.volatile);
  }

  /** For an `openingOf`: whether it is true, and so the whole expression is. Only then does the budget pay. */
  settles(activation: Activation, budget: Budget): boolean {
    let known = activation.known(this);
    if (!known && this.evaluateShared(activation) === true) known = activation.known(this);
    return known?.value === true && (budget.left -= known.cost) >= 0;
  }

  #run(activation: Activation, budget: Budget, shared: boolean): Outcome {
    if (budget.exhausted) return OUT_OF_BUDGET;
    const outer = meter.steps;
    meter.steps = budget.steps;
    try {
      if (shared) return activation.recall(this, budget);
      const value = this.code(activation.bindings, activation, budget);
      return (budget.left -= meter.cost) < 0 ? OUT_OF_BUDGET : value;
    } catch (thrown) {
      return overrunIn(thrown);
    } finally {
      budget.steps = meter.steps;
      meter.steps = outer;
    }
  }

  #note(node: Node): void {
    if (node.kind === "variable") this.reads.add(node.name);
    if (node.kind === "lazy") this.#depend(node.program);
    if (node.kind === "lazies") for (const program of node.programs.values()) this.#depend(program);
    if (node.kind !== "call") return;
    for (const { binding, volatile } of node.overloads) {
      if (binding !== undefined) this.reads.add(binding);
      if (volatile) this.volatile = true;
    }
  }

  #depend(lazy: Lazy): void {
    this.lazies.add(lazy);
    for (const name of lazy.reads) this.reads.add(name);
    this.volatile ||= lazy.volatile;
  }
}
