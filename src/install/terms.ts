// What an object can hold besides plain data. `sluice manifests` evaluates these, and chart/template.ts words them for Helm.
import type { Config } from "../plan/config/schema.ts";
import type { Permission } from "../sdk/plugin.ts";

/** What `sluice manifests` knows of an installation. */
export interface Inputs {
  readonly values: object;
  readonly config: Config;
  readonly namespace: string;
  readonly clusterRules: readonly Permission[];
  /** What built-in plugins need in Sluice's namespace. */
  readonly ownRules: readonly Permission[];
  readonly suppliesOpenshift: boolean;
}

/** A value that is known only when installing. */
export class Term<T = unknown> {
  /** An expression of Helm's templates that can stand as an argument. */
  readonly helm: string;
  readonly get: (inputs: Inputs) => T;

  constructor(helm: string, get: (inputs: Inputs) => T) {
    this.helm = helm;
    this.get = get;
  }
}

export type Value<T> = T | Term<T>;

/** A part that is more than one expression, and so cannot be an operator's argument. */
export class Block {
  readonly is:
    | { readonly type: "when"; readonly condition: Term; readonly body: unknown }
    | { readonly type: "each"; readonly of: Term<object>; readonly body: (item: Term, key: Term) => unknown }
    | { readonly type: "map"; readonly entries: readonly unknown[] }
    | { readonly type: "yaml"; readonly of: Term };

  constructor(is: Block["is"]) {
    this.is = is;
  }
}

/** A field or a list's item that is there only if the condition is not empty. */
export const when = (condition: Term, body: unknown) => new Block({ type: "when", condition, body });

export const ifSet = (term: Term) => when(term, term);

/** In a list: an item for each of a list's items, or of a map's entries in the order of their keys. */
export const each = (of: Term<object>, body = (item: Term, _key: Term): unknown => item) =>
  new Block({ type: "each", of, body });

/** A map from `[key, value]` pairs, among which `each` can stand. */
export const mapOf = (...entries: unknown[]) => new Block({ type: "map", entries });

export const yamlText = (of: Term) => new Block({ type: "yaml", of });
