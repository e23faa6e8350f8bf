import type { Overload } from "../../../cel/index.ts";

/** The binding that holds an evaluation's `Host`. */
export const HOST = "host";

export const HOSTED = { binding: HOST };

/** Kyverno spells each of these in two ways, as in `resource.Get` and `resource.get`. */
export const withLowerCase = (overloads: readonly Overload[]): Overload[] =>
  overloads.flatMap((it) => [it, { ...it, name: it.name.replace(/[A-Z](?=\w*$)/, (first) => first.toLowerCase()) }]);
