// Checks the types of the fields that a rule reads, in place and without copying, as Go's decoder would:
// unknown fields pass, and `null` stands for an absent field.
import { isObject } from "./json.ts";

export interface ShapeFault {
  /** Such as `.spec.containers[0].name`; empty for the value itself. */
  path: string;
  expected: string;
}

export interface Shape<T> {
  (value: unknown): ShapeFault | undefined;
  /** Carries the type only. */
  readonly type?: T;
}

export type Infer<S> = S extends Shape<infer T> ? T : never;

type Fields = Record<string, Shape<unknown>>;
type ObjectOf<F extends Fields> = { [K in keyof F]?: Infer<F[K]> | null };

const fault = (expected: string): ShapeFault => ({ path: "", expected });
const under = (step: string, { path, expected }: ShapeFault): ShapeFault => ({ path: step + path, expected });

export const string: Shape<string> = (value) => (typeof value === "string" ? undefined : fault("a string"));

export const boolean: Shape<boolean> = (value) => (typeof value === "boolean" ? undefined : fault("true or false"));

export const integer: Shape<number | bigint> = (value) =>
  Number.isSafeInteger(value) || (typeof value === "bigint" && BigInt.asIntN(64, value) === value)
    ? undefined
    : fault("a 64-bit integer");

/** A quantity or an IntOrString, before its text is parsed. */
export const stringOrNumber: Shape<string | number | bigint> = (value) =>
  typeof value === "string" || typeof value === "number" || typeof value === "bigint"
    ? undefined
    : fault("a string or a number");

export const anything: Shape<unknown> = () => undefined;

export function list<T>(item: Shape<T>): Shape<T[]> {
  return (value) => {
    if (!Array.isArray(value)) return fault("a list");
    for (let at = 0; at < value.length; at++) {
      const found = item(value[at]);
      if (found) return under(`[${at}]`, found);
    }
    return undefined;
  };
}

export function map<T>(entry: Shape<T>): Shape<Record<string, T>> {
  return (value) => {
    if (!isObject(value)) return fault("an object");
    for (const key in value) {
      const found = entry(value[key]);
      if (found) return under(`[${key}]`, found);
    }
    return undefined;
  };
}

/** For a list's items or a map's values, which unlike fields do not take `null` unasked. */
export function nullable<T>(shape: Shape<T>): Shape<T | null> {
  return (value) => (value === null ? undefined : shape(value));
}

/** Every field is optional. */
export function object<F extends Fields>(fields: F): Shape<ObjectOf<F>> {
  const shapes = new Map(Object.entries(fields));
  return (value) => {
    if (!isObject(value)) return fault("an object");
    for (const key in value) {
      // Other fields are not even read, which for `managedFields` would mean parsing it.
      const shape = shapes.get(key);
      if (shape === undefined) continue;
      const field = value[key];
      const found = field == null ? undefined : shape(field);
      if (found) return under(`.${key}`, found);
    }
    return undefined;
  };
}

export const strings = list(string);

export const stringMap = map(string);

export const metadata = object({
  name: string,
  generateName: string,
  namespace: string,
  uid: string,
  deletionTimestamp: string,
  labels: stringMap,
  annotations: stringMap,
  finalizers: strings,
  ownerReferences: list(
    object({
      apiVersion: string,
      kind: string,
      name: string,
      uid: string,
      controller: boolean,
      blockOwnerDeletion: boolean,
    }),
  ),
});
