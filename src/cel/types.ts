import type { Int, MapValue, Traits, Type, Value } from "./model.ts";

export type { Type };

export interface Timestamp {
  /** Since 1970 began in UTC. */
  readonly nanos: bigint;
  /** Minutes east of UTC, which only its text shows. */
  readonly offset: number;
}

const plain = <T>(kind: Type["kind"], name: string, ...parameters: Type[]): Type<T> => ({ kind, name, parameters });

/** A type whose values only its own functions look into. `new Boxed(type, held)` makes one. */
export function opaqueType<T>(name: string, traits: Traits<T> = {}): Type<T> {
  return { kind: "opaque", name, parameters: [], traits };
}

/** Fields that are checked when an expression is compiled. Plain JSON serves as a value. */
export function structType(name: string, fields?: Record<string, Type>): Type<Value> {
  return { kind: "struct", name, parameters: [], fields };
}

/** Stands for one type throughout a signature. */
export const typeParameter = (name: string) => plain<Value>("parameter", name);

export const DYN = plain<Value>("dyn", "dyn");
export const NULL = plain<null>("primitive", "null_type");
export const BOOL = plain<boolean>("primitive", "bool");
export const INT = plain<Int>("primitive", "int");
export const DOUBLE = plain<number>("primitive", "double");
export const STRING = plain<string>("primitive", "string");
export const UINT: Type<bigint> = { ...plain("primitive", "uint"), traits: {} };
export const BYTES: Type<Buffer> = {
  ...plain("primitive", "bytes"),
  traits: { toJson: (bytes) => bytes.toString("base64") },
};
export const TIMESTAMP = opaqueType<Timestamp>("google.protobuf.Timestamp", { equals: (a, b) => a.nanos === b.nanos });
/** In nanoseconds. */
export const DURATION = opaqueType<bigint>("google.protobuf.Duration");

export const listOf = (item: Type) => plain<readonly Value[]>("list", "list", item);
export const mapOf = (key: Type, value: Type) => plain<MapValue>("map", "map", key, value);
export const optionalOf = (held: Type): Type<Value | undefined> => ({
  ...plain("opaque", "optional_type", held),
  traits: {},
});
export const typeType = (named: Type): Type<Type> => ({
  ...plain("type", "type", named),
  traits: { equals: (a, b) => a.name === b.name },
});

export const LIST = listOf(DYN);
export const MAP = mapOf(DYN, DYN);
export const OPTIONAL = optionalOf(DYN);
export const TYPE = typeType(DYN);

export const isOptionalType = (type: Type) => type.name === OPTIONAL.name;

export function typeText({ kind, name, parameters }: Type): string {
  if (kind === "parameter") return DYN.name;
  return parameters.length === 0 ? name : `${name}(${parameters.map(typeText).join(", ")})`;
}

export function sameType(left: Type, right: Type): boolean {
  if (left.name !== right.name) return false;
  return left.parameters.every((parameter, at) => sameType(parameter, right.parameters[at] ?? DYN));
}
