// As much of a type's schema as it takes to merge into a value, and to check what is written there.
import { isObject, own } from "../../../kube/json.ts";

export interface ListKey {
  readonly name: string;
  /** What an item without this field is known by. */
  readonly standard?: unknown;
}

export interface Schema {
  readonly type: "string" | "integer" | "number" | "boolean" | "scalar" | "any" | "object" | "list";
  /** It is replaced whole, and never merged into. */
  readonly isAtomic?: boolean;
  /** An object's declared fields. */
  readonly fields?: ReadonlyMap<string, Schema>;
  /** A list's items, or the values of an object's undeclared fields, where it may have any. */
  readonly element?: Schema;
  /** What tells the items of a list apart, unless it is atomic. With none, it is a set. */
  readonly keys?: readonly ListKey[];
  /** A custom resource's default. */
  readonly standard?: unknown;
}

/** Where nothing is declared, objects merge by key and all else is replaced. */
export const ANY: Schema = { type: "any" };

export function childOf(schema: Schema, key: string): Schema | undefined {
  return schema.type === "any" ? ANY : (schema.fields?.get(key) ?? schema.element);
}

const FITS: Readonly<Record<Schema["type"], (value: unknown) => boolean>> = {
  string: (value) => typeof value === "string",
  integer: (value) => Number.isInteger(value) || typeof value === "bigint",
  number: (value) => typeof value === "number" || typeof value === "bigint",
  boolean: (value) => typeof value === "boolean",
  scalar: (value) => typeof value !== "object",
  any: () => true,
  object: isObject,
  list: Array.isArray,
};

/** The first field that is unknown or of the wrong type. A field that `stored` has is known: the cluster may be newer. */
export function typeFault(schema: Schema, value: unknown, path: string, stored?: unknown): string | undefined {
  if (value === null || value === undefined || schema.type === "any") return undefined;
  if (!FITS[schema.type](value)) return `${path} must be of the type ${schema.type}`;
  if (typeof value !== "object") return undefined;
  for (const [key, child] of Object.entries(value)) {
    const storedChild = isObject(stored) ? own(stored, key) : undefined;
    const childSchema = childOf(schema, key) ?? (storedChild === undefined ? undefined : ANY);
    const childPath = Array.isArray(value) ? `${path}[${key}]` : `${path}.${key}`;
    const fault = childSchema
      ? typeFault(childSchema, child, childPath, storedChild)
      : `${childPath} is no known field`;
    if (fault) return fault;
  }
  return undefined;
}
