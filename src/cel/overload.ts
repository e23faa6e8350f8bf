import type { Type } from "./types.ts";
import type { CelError, Value } from "./values/value.ts";

type Held<T> = T extends Type<infer Inner> ? Inner : never;
type Arguments<Types extends readonly Type[]> = { -readonly [At in keyof Types]: Held<Types[At]> };

/** What is known of an argument when compiling. */
export interface Operand {
  readonly kind: string;
  readonly type: Type;
  /** Set if it is constant. */
  readonly value: Value | undefined;
  /** Those of a literal such as `[a, b]`. */
  readonly items?: readonly { readonly value: Operand }[];
}

interface Options<Given extends unknown[], Result> {
  /** Charged before the call. The default is 1. */
  cost?(this: void, ...given: Given): number;
  /** Charged after a call that succeeded, in addition. */
  resultCost?(this: void, result: Result): number;
  /** The API server charges `cost` only if the types select this overload when it compiles, and otherwise 1. */
  costsIfResolved?: boolean;
  /** The name of a binding, declared or not, that `run` gets after its arguments: the host's way to its services. */
  binding?: string;
  /** Set if a call has an effect, or may give another result for the same arguments. It is then never shared. */
  volatile?: boolean;
  /** `run` takes any values and errors as they are, and checks their types itself. */
  unguarded?: boolean;
  /** A call with a constant argument is made when compiling. */
  folds?: boolean;
  /** Finds a fault when compiling. */
  check?(args: readonly Operand[]): string | undefined;
}

export interface Overload extends Options<unknown[], unknown> {
  /** With its namespace, such as `sets.contains`. */
  readonly name: string;
  /** A method's first parameter is its receiver. */
  readonly isMethod: boolean;
  readonly parameters: readonly Type[];
  readonly result: Type;
  /** The types that values are tested for, where those are wider than `parameters`. */
  readonly guards?: readonly Type[];
  /** Set if `run` returns a finished value, which needs no box whatever its type. */
  readonly givesValue?: boolean;
  run(this: void, ...given: unknown[]): unknown;
}

export interface Library {
  readonly overloads: readonly Overload[];
  /** The types that an expression may name, as in `type(x) == net.IP`. */
  readonly types?: readonly Type[];
  /** The macros that it adds to the standard ones. */
  readonly macros?: readonly ("cel.bind" | "math.greatest" | "math.least")[];
  /** The type that a literal such as `Name{…}` makes, if this library has one of that name. */
  struct?(name: string): Type | undefined;
}

const declare =
  (isMethod: boolean) =>
  <const Types extends readonly Type[], Result, Binding = never>(
    name: string,
    parameters: Types,
    result: Type<Result>,
    run: (...given: [...Arguments<Types>, Binding]) => NoInfer<Result> | CelError,
    options: Options<Arguments<Types>, NoInfer<Result>> = {},
  ): Overload => ({ name, isMethod, parameters, result, run: run as Overload["run"], ...(options as object) });

/**
 * Declares a function. `run` is called only with arguments of these types, and boxes are opened and closed for it.
 * It returns a `CelError` to fail, and throws a `Pending` to wait.
 */
export const fn = declare(false);
/** As `fn`, for `first.name(rest)`. */
export const method = declare(true);
