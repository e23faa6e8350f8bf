// Values and types, each of which is defined by the other.

/** What the values of a boxed type can do. */
export interface Traits<T> {
  /** By default, whether both hold the very same thing. */
  equals?(left: T, right: T): boolean;
  /** Without this, a value has no JSON form. */
  toJson?(held: T): unknown;
  /** Reads a field; `undefined` if it is absent. */
  field?(held: T, name: string): Value | undefined;
}

/** A type. `T` is what a library's function takes and gives for it. */
export interface Type<T = unknown> {
  readonly kind: "dyn" | "parameter" | "primitive" | "list" | "map" | "struct" | "opaque" | "type";
  readonly name: string;
  readonly parameters: readonly Type[];
  /** A struct's fields. Without them it has any field, of any type. */
  readonly fields?: Readonly<Record<string, Type>> | undefined;
  /** Set if each value is a `Boxed`. */
  readonly traits?: Traits<T>;
}

export type Int = number | bigint;
export type Fields = { readonly [key: string]: Value | undefined };
/** A map is boxed if it has a key that is no string. */
export type MapValue = Fields | Boxed<ReadonlyMap<string, readonly [Value, Value]>>;
export type Value = null | boolean | Int | string | readonly Value[] | Fields | Boxed;

/** Lets one test tell JSON from all else. */
export abstract class NotJson {}

/** A value that JSON cannot hold. Its members have odd names, since a field of the same name is slower to read. */
export class Boxed<T = unknown> extends NotJson {
  readonly celType: Type<T>;
  readonly celValue: T;

  constructor(type: Type<T>, held: T) {
    super();
    this.celType = type;
    this.celValue = held;
  }
}
