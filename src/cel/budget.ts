// Two meters bound an evaluation. Cost is counted as the API server counts it. That count is 1 for some work of any
// size, such as joining two lists or comparing nested ones, so the functions that do such work also count steps.
import { CelError } from "./values/value.ts";

export const EXPRESSION_COST_LIMIT = 1_000_000;
export const STEP_LIMIT = 10_000_000;

const OUT_OF_STEPS = new CelError("cost limit exceeded: the values are too large to work through", true);
export const OUT_OF_BUDGET = new CelError("cost budget exceeded: the expressions together cost too much", true);

/** What several expressions may cost together. */
export class Budget {
  left: number;
  steps = STEP_LIMIT;

  constructor(cost = Infinity) {
    this.left = cost;
  }

  /** Once this is true, every further evaluation fails. */
  get exhausted(): boolean {
    return this.left < 0 || this.steps < 0;
  }
}

/** The steps that the running evaluation has left, and the cost of the one that ended last. */
export const meter = { steps: Infinity, cost: 0 };

/** Accounts for work before it is done. A step is about one item of a list. */
export function spend(steps: number): void {
  if ((meter.steps -= steps) < 0) throw OUT_OF_STEPS;
}

/** What the API server charges for reading through a text or list of this size. */
export const scanCost = (size: number) => Math.ceil(size * 0.1);

/** Why an evaluation was cut short. What is no overrun is thrown on. */
export function overrunIn(thrown: unknown): CelError {
  if (thrown instanceof CelError) return thrown;
  // V8's own limits, on the depth of the stack and the length of a string.
  if (thrown instanceof RangeError) return OUT_OF_STEPS;
  throw thrown;
}

export function metered<T>(budget: Budget, work: () => T): T | CelError {
  const outer = meter.steps;
  meter.steps = budget.steps;
  try {
    return work();
  } catch (thrown) {
    return overrunIn(thrown);
  } finally {
    budget.steps = meter.steps;
    meter.steps = outer;
  }
}
