import { Activation, CelError, CompileError, DYN, Environment } from "../../src/cel/index.ts";

/** Gives an expression's value, its `CelError` or its `CompileError`. */
export function evaluator(options = {}) {
  const environment = new Environment({ variables: { object: DYN }, ...options });
  return (text, object: unknown = {}, budget?) => {
    try {
      return environment.compile(text).evaluate(new Activation({ object }), budget);
    } catch (error) {
      if (error instanceof CompileError) return error;
      throw error;
    }
  };
}

export const evaluate = evaluator();
export const isOverrun = (result) => result instanceof CelError && result.overrun;
