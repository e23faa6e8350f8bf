import { BOOL, Budget, CelError, type Activation, type Environment, type Program } from "../../cel/index.ts";
import { below, type Spot } from "./errors.ts";
import type { Expressions } from "./expressions.ts";
import type { Named } from "./fields.ts";

const CONDITIONS_BUDGET = 2_500_000;

export interface Condition {
  readonly name: string;
  readonly program: Program;
}

export interface Unmet {
  readonly why: string;
  readonly isError: boolean;
}

export const compileConditions = (
  expressions: Expressions,
  environment: Environment,
  given: readonly Named[],
  at: Spot,
) =>
  given.map(({ name, expression }, index): Condition => ({
    name,
    program: expressions.compile(environment, expression, below(at, index, "expression"), [BOOL]),
  }));

/** `undefined` if all hold. One that is false outweighs an error in another. */
export function firstUnmet(
  conditions: readonly Condition[],
  activation: Activation,
  budget = new Budget(CONDITIONS_BUDGET),
): Unmet | undefined {
  let failed: Unmet | undefined;
  for (const { name, program } of conditions) {
    const value = program.evaluateShared(activation, budget);
    if (value === false) return { why: `its match condition ${name} is false`, isError: false };
    if (value === true) continue;
    const cause = value instanceof CelError ? value.message : "it gives no bool";
    failed ??= { why: `the match condition ${name} failed: ${cause}`, isError: true };
  }
  return failed;
}
