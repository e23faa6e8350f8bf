// Compiles a policy's expressions, and notes what they read.
import { CompileError, pathsRead, type Environment, type Program, type Type } from "../../cel/index.ts";
import { below, PolicyFault, type Spot } from "./errors.ts";
import type { Named } from "./fields.ts";

const pathText = ({ path }: Spot) =>
  path.map((step, at) => (typeof step === "number" ? `[${step}]` : `${at ? "." : ""}${String(step)}`)).join("");

export class Expressions {
  readonly #programs: Program[] = [];

  /** Throws a `PolicyFault`. */
  compile(environment: Environment, text: string, at: Spot, expected?: readonly Type[]): Program {
    try {
      const program = environment.compile(text, expected);
      this.#programs.push(program);
      return program;
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      throw new PolicyFault(`${pathText(at)}: ${error.message}`, at, text.slice(0, error.offset));
    }
  }

  /** Returns what adds the variables to an environment. Each sees those before it. */
  variables(base: Environment, variables: readonly Named[], at: Spot): (environment: Environment) => Environment {
    const compiled: [string, Program][] = [];
    let scope = base;
    for (const [index, { name, expression }] of variables.entries()) {
      const program = this.compile(scope, expression, below(at, index, "expression"));
      compiled.push([name, program]);
      scope = scope.withLazy(name, program);
    }
    return (environment) =>
      environment === base ? scope : compiled.reduce((it, lazy) => it.withLazy(...lazy), environment);
  }

  reads(variable: string): boolean {
    return this.#programs.some(({ reads }) => reads.has(variable));
  }

  get authorizes(): boolean {
    return this.reads("authorizer") || this.reads("authorizer.requestResource");
  }

  /** What the snapshot must keep of the object in this variable, as a read's `fields`. */
  fieldsOf(variable: string): string[] | undefined {
    const paths = this.#programs.flatMap((it) => (it.reads.has(variable) ? pathsRead(it, variable) : []));
    const fields = paths.map((path) => {
      const unspellable = path.findIndex((step) => step === "" || step.includes("."));
      return (unspellable === -1 ? path : path.slice(0, unspellable)).join(".");
    });
    return fields.includes("") ? undefined : [...new Set(fields)].sort();
  }
}
