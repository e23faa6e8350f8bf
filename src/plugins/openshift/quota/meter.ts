// How one kind of object uses quota.
import type { KubeObject } from "../../../sdk/index.ts";
import { matchesSelector } from "../../../sdk/kube.ts";
import { ONE, type Amounts } from "./amounts.ts";

export interface Scope {
  readonly scopeName?: string;
  readonly operator?: string;
  readonly values?: readonly string[] | null;
}

export interface Reading {
  readonly usage: Amounts;
  /** Absent for a kind that lies in no scope. */
  isIn?(scope: Scope): boolean;
  /** The containers that leave this resource unstated, though a quota on it obliges them to state it. */
  lacking?(resource: string): string[];
}

export interface Meter {
  /** What `read` needs of a stored object. */
  readonly fields: readonly string[];
  /** Refuses an object whose fields have the wrong types. */
  read(object: KubeObject): Reading;
  /** Whether this update can raise usage. Absent if none can. */
  mayGrow?(object: KubeObject, oldObject: KubeObject): boolean;
}

/** Counts objects under these names. */
export function counter(...names: string[]): Meter {
  const reading = { usage: new Map(names.map((name) => [name, ONE])) };
  return { fields: [], read: () => reading };
}

/** For a scope that selects by the name of a class, of which an object has any number. */
export function hasClassIn({ operator, values }: Scope, classes: readonly (string | null | undefined)[]): boolean {
  const selector = { matchExpressions: [{ key: "class", operator, values }] };
  const named = classes.flatMap((name) => (name ? [{ class: name }] : []));
  return (named.length > 0 ? named : [{}]).some((labels) => matchesSelector(selector, labels));
}
