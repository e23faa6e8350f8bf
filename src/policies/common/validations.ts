// Validations, their messages, and audit annotations.
import {
  BOOL,
  Budget,
  CelError,
  NULL,
  STRING,
  type Activation,
  type Environment,
  type Program,
} from "../../cel/index.ts";
import { below, type Spot } from "./errors.ts";
import type { Expressions } from "./expressions.ts";
import type { AnnotationSpec, ValidationSpec } from "./fields.ts";

/** For one policy's validations with their messages, as much again for its annotations, and for each mutation. */
export const POLICY_BUDGET = 10_000_000;
const MAX_MESSAGE_BYTES = 5120;
const MAX_ANNOTATION = 10_240;

const CODES = { Invalid: 422, Forbidden: 403, RequestEntityTooLarge: 413, Unauthorized: 401 };

export interface Validation {
  readonly program: Program;
  readonly opening: Program | undefined;
  /** With its fixed message. */
  readonly failure: Failure;
  readonly messageProgram: Program | undefined;
}

export interface Failure {
  readonly message: string;
  readonly code: number;
  /** Of the validation. */
  readonly index: number;
  readonly isError: boolean;
}

export const errorFailure = (message: string, index = 0): Failure => ({
  message,
  code: CODES.Invalid,
  index,
  isError: true,
});

const oneLine = (text: string) => text.trim().replace(/\s+/g, " ");

export function compileValidations(
  expressions: Expressions,
  environments: { readonly validations: Environment; readonly messages: Environment },
  given: readonly ValidationSpec[],
  at: Spot,
): Validation[] {
  return given.map(({ expression, message, messageExpression, reason = "Invalid" }, index) => {
    const program = expressions.compile(environments.validations, expression, below(at, index, "expression"), [BOOL]);
    const fixed = message?.trim() || `this does not hold: ${oneLine(expression)}`;
    return {
      program,
      opening: environments.validations.openingOf(program),
      failure: { message: fixed, code: CODES[reason], index, isError: false },
      messageProgram: messageExpression?.trim()
        ? expressions.compile(environments.messages, messageExpression, below(at, index, "messageExpression"), [STRING])
        : undefined,
    };
  });
}

function failureOf({ failure, messageProgram }: Validation, activation: Activation, budget: Budget): Failure {
  const value = messageProgram?.evaluate(activation, budget);
  const message = typeof value === "string" ? value.trim() : "";
  const isTooLong = message.length > MAX_MESSAGE_BYTES / 3 && Buffer.byteLength(message) > MAX_MESSAGE_BYTES;
  if (!message || message.includes("\n") || isTooLong) return failure;
  return { message, code: failure.code, index: failure.index, isError: false };
}

/** Runs them all. Once they have spent their budget, that is the only failure. */
export function failuresOf(validations: readonly Validation[], activation: Activation): Failure[] | undefined {
  const budget = new Budget(POLICY_BUDGET);
  let failures: Failure[] | undefined;
  for (let index = 0; index < validations.length; index++) {
    const validation = validations[index] as Validation;
    const { program, opening } = validation;
    if (opening && opening.uses > 1 && opening.settles(activation, budget)) continue;
    const value = program.uses > 1 ? program.evaluateShared(activation, budget) : program.evaluate(activation, budget);
    if (value === true) continue;
    if (value instanceof CelError) {
      const failure = errorFailure(`validations[${index}] failed: ${value.message}`, index);
      if (budget.exhausted) return [failure];
      (failures ??= []).push(failure);
    } else (failures ??= []).push(failureOf(validation, activation, budget));
  }
  return failures;
}

export interface Annotation {
  readonly key: string;
  readonly program: Program;
}

export const compileAnnotations = (
  expressions: Expressions,
  environment: Environment,
  given: readonly AnnotationSpec[],
  at: Spot,
) =>
  given.map(({ key, valueExpression }, index): Annotation => ({
    key,
    program: expressions.compile(environment, valueExpression, below(at, index, "valueExpression"), [STRING, NULL]),
  }));

/** Without those that are null or blank. */
export function annotationValues(
  annotations: readonly Annotation[],
  activation: Activation,
  budget = new Budget(POLICY_BUDGET),
): [string, string | CelError][] {
  return annotations.flatMap(({ key, program }): [string, string | CelError][] => {
    const value = program.evaluate(activation, budget);
    if (value instanceof CelError) return [[key, value]];
    return typeof value === "string" && value.trim() ? [[key, value.trim().slice(0, MAX_ANNOTATION)]] : [];
  });
}
