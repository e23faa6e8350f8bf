// Types that compare as Go's do once decoded: an absent field equals its zero value, unless presence counts.
import { equalJson, shape } from "../../../sdk/index.ts";
import { own, type JsonObject } from "../../../sdk/kube.ts";

export interface Typed<T> {
  readonly shape: shape.Shape<T>;
  /** Both values fit the shape, or are absent. */
  same(left: T | null | undefined, right: T | null | undefined): boolean;
}

function scalar<T>(type: shape.Shape<T>, zero: T): Typed<T> {
  return { shape: type, same: (left, right) => (left ?? zero) === (right ?? zero) };
}

export const text = scalar(shape.string, "");
export const flag = scalar(shape.boolean, false);
export const integer = scalar(shape.integer, 0);

export const freeForm: Typed<unknown> = {
  shape: shape.anything,
  same: (left, right) => equalJson(left ?? null, right ?? null),
};

/** Absent differs from every value, the zero value too. */
export function optional<T>(type: Typed<T>): Typed<T> {
  return { ...type, same: (left, right) => (left == null) === (right == null) && type.same(left, right) };
}

export function list<T>(item: Typed<T>): Typed<(T | null)[]> {
  return {
    shape: shape.list(shape.nullable(item.shape)),
    same: (left, right) =>
      (left?.length ?? 0) === (right?.length ?? 0) && (left ?? []).every((it, at) => item.same(it, right?.[at])),
  };
}

export function map<T>(entry: Typed<T>): Typed<Record<string, T | null>> {
  return {
    shape: shape.map(shape.nullable(entry.shape)),
    same(left, right) {
      const entries = Object.entries(left ?? {});
      return (
        entries.length === Object.keys(right ?? {}).length &&
        entries.every(([key, value]) => own(right, key) !== undefined && entry.same(value, own(right, key)))
      );
    },
  };
}

type Struct<F> = { [K in keyof F]?: (F[K] extends Typed<infer T> ? T : never) | null };

/** Other fields than these play no part. */
export function struct<F extends Record<string, Typed<unknown>>>(fields: F): Typed<Struct<F>> {
  const types = Object.entries(fields);
  const shapes = Object.fromEntries(types.map(([name, type]) => [name, type.shape]));
  return {
    shape: shape.object(shapes) as shape.Shape<Struct<F>>,
    same: (left?: JsonObject | null, right?: JsonObject | null) =>
      types.every(([name, type]) => type.same(left?.[name], right?.[name])),
  };
}
