import { type Budget, meter, OUT_OF_BUDGET } from "./budget.ts";
import { CelError, type Outcome } from "./values/value.ts";

/** The value of each variable, by its whole name. A getter is called only if an expression reads it. */
export type Bindings = Readonly<Record<string, unknown>>;

/**
 * Thrown by a host's function that lacks an answer. Nothing in an expression absorbs it.
 * The caller awaits `ready`, and evaluates again once the host has the answer at hand.
 */
export class Pending {
  readonly ready: Promise<unknown>;

  constructor(ready: Promise<unknown>) {
    this.ready = ready;
  }
}

/** Leaves its cost in `meter.cost`. */
export type Code = (bindings: Bindings, activation: Activation, budget: Budget) => Outcome;

/** A program, as far as keeping its result goes. */
export interface Recallable {
  readonly code: Code;
  readonly reads: ReadonlySet<string>;
  readonly volatile: boolean;
  /** The newest activation that has its result, and where. */
  newestKeeper: number;
  place: number;
}

interface Remembered {
  readonly program: Recallable;
  readonly value: Outcome;
  readonly cost: number;
  /** The lazy variables that it read. */
  readonly parts: readonly Remembered[];
  paidBy: Budget | undefined;
}

/** Collects the lazy variables that are read while a result is being computed for keeping. */
let partsRead: Remembered[] | undefined;
let activations = 0;

/** Each budget pays for a result once, as if it had not been shared. */
function pay(result: Remembered, budget: Budget): void {
  if (result.paidBy === budget) return;
  result.paidBy = budget;
  budget.left -= result.cost;
  for (const part of result.parts) pay(part, budget);
}

/** Bindings, and the results that have been computed from them. */
export class Activation {
  readonly bindings: Bindings;
  readonly #serial = ++activations;
  readonly #results: Remembered[] = [];
  #parent: Activation | undefined;
  #differing: readonly string[] = [];

  constructor(bindings: Bindings) {
    this.bindings = bindings;
  }

  /** The same with some bindings added or replaced. Results that depend on none of those are shared with this one. */
  with(changes: Bindings): Activation {
    return this.fork({ ...this.bindings, ...changes }, Object.keys(changes));
  }

  /** As `with`, but without a copy: `bindings` is whole, and differs from this one's only in the names given. */
  fork(bindings: Bindings, differing: readonly string[]): Activation {
    const child = new Activation(bindings);
    child.#parent = this;
    child.#differing = differing;
    return child;
  }

  /** For generated code: the program's result, computed at most once. */
  recall(program: Recallable, budget: Budget): Outcome {
    const keeper = this.#keeperOf(program);
    const result = keeper.#kept(program) ?? keeper.#keep(this.#compute(program, budget));
    partsRead?.push(result);
    pay(result, budget);
    if (budget.left < 0) throw OUT_OF_BUDGET;
    return result.value;
  }

  /** A result that has been kept. No budget pays for the look. */
  known(program: Recallable): Pick<Remembered, "value" | "cost"> | undefined {
    return this.#keeperOf(program).#kept(program);
  }

  /** A program notes where its newest keeper has it. That is quicker than a map for each request, and holds no value. */
  #kept(program: Recallable): Remembered | undefined {
    if (program.newestKeeper < this.#serial) return undefined;
    // Reviews that are judged abreast mostly keep their results in one order.
    const there = this.#results[program.place];
    if (there?.program === program) return there;
    for (const result of this.#results) if (result.program === program) return result;
    return undefined;
  }

  #keep(result: Remembered): Remembered {
    const { program } = result;
    const place = this.#results.push(result) - 1;
    if (program.newestKeeper > this.#serial) return result;
    program.newestKeeper = this.#serial;
    program.place = place;
    return result;
  }

  #keeperOf(program: Recallable): Activation {
    if (!this.#parent || program.volatile) return this;
    for (const name of this.#differing) if (program.reads.has(name)) return this;
    return this.#parent.#keeperOf(program);
  }

  #compute(program: Recallable, budget: Budget): Remembered {
    const outer = partsRead;
    const parts: Remembered[] = (partsRead = []);
    try {
      const value = program.code(this.bindings, this, budget);
      return { program, value, cost: meter.cost, parts, paidBy: undefined };
    } finally {
      partsRead = outer;
    }
  }
}

export const unbound = (name: string) => new CelError(`the variable ${name} has no value here`);
