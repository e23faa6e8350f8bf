import type { Library, Overload } from "../overload.ts";
import * as types from "../types.ts";
import type { Type } from "../types.ts";

/** The name below which lazy variables are read. */
export const LAZY_ROOT = "variables";

const { BOOL, BYTES, DOUBLE, DURATION, INT, LIST, MAP, NULL, OPTIONAL, STRING, TIMESTAMP, TYPE, UINT } = types;
const NAMED_TYPES = [BOOL, BYTES, DOUBLE, DURATION, INT, LIST, MAP, NULL, OPTIONAL, STRING, TIMESTAMP, TYPE, UINT];

export interface Declarations {
  readonly variables: ReadonlyMap<string, Type>;
  readonly functions: ReadonlyMap<string, readonly Overload[]>;
  readonly macros: ReadonlySet<string>;
  readonly mixedLiterals: boolean;
  typeNamed(name: string): Type | undefined;
}

export function declarationsOf(
  variables: Readonly<Record<string, Type>>,
  libraries: readonly Library[],
  mixedLiterals: boolean,
): Declarations {
  const functions = new Map<string, Overload[]>();
  for (const overload of libraries.flatMap(({ overloads }) => overloads)) {
    functions.set(overload.name, [...(functions.get(overload.name) ?? []), overload]);
  }
  const added = libraries.flatMap((library) => library.types ?? []);
  const named = new Map<string, Type>([...NAMED_TYPES, ...added].map((type) => [type.name, type]));
  const withStructs = libraries.filter((library) => "struct" in library);
  return {
    variables: new Map(Object.entries(variables)),
    functions,
    macros: new Set(libraries.flatMap(({ macros = [] }) => macros)),
    mixedLiterals,
    typeNamed: (name) => named.get(name) ?? withStructs.find((library) => library.struct?.(name))?.struct?.(name),
  };
}
