// `managedFields` is a third of a typical review, the slowest part to parse, and read by no rule. So it is only checked,
// by a regular expression, and parsed if a plugin asks for it.
import type { JsonObject } from "../kube/json.ts";

export const MANAGED_FIELDS = "managedFields";

const MAX_DEPTH = 16;

const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})${PLAIN})*"`;

const objectOf = (value: string) => String.raw`\{(?:${STRING}:${value}(?:,(?!\})|(?=\})))*\}`;
const nested = (depth: number): string => (depth === 0 ? String.raw`\{\}` : objectOf(nested(depth - 1)));

/** The subset of JSON in which kube-apiserver writes the list. No two ways lead through it, so it runs in linear time. */
const LIST = new RegExp(String.raw`\[(?:${objectOf(`(?:${STRING}|${nested(MAX_DEPTH)})`)}(?:,(?!\])|(?=\])))*\]`, "y");
const ANYTHING = /^/;

/** A list that has not been parsed. */
export class Deferred {
  /** Holds the list once a plugin has read or replaced it. */
  current: { value: unknown } | undefined;

  /** One character for each byte. */
  constructor(readonly text: string) {}

  /** A new copy of the list as it came. */
  parse(): unknown {
    return JSON.parse(Buffer.from(this.text, "latin1").toString());
  }
}

/** The constructor's result becomes `this` of a subclass, which can so give any object a private field. */
class Stamp {
  constructor(object: object) {
    return object;
  }
}

class Holder extends Stamp {
  readonly #deferred: Deferred;

  constructor(metadata: object, deferred: Deferred) {
    super(metadata);
    this.#deferred = deferred;
  }

  static of(metadata: object): Deferred | undefined {
    return #deferred in metadata ? metadata.#deferred : undefined;
  }
}

/** The list of this `metadata`, if no one has looked at it. Reading it through here does not parse it. */
export function untouchedList(metadata: object): Deferred | undefined {
  const deferred = Holder.of(metadata);
  const isAccessor = deferred && Object.getOwnPropertyDescriptor(metadata, MANAGED_FIELDS)?.get !== undefined;
  return isAccessor && !deferred.current ? deferred : undefined;
}

function deferredOf(metadata: object): Deferred {
  const deferred = Holder.of(metadata);
  if (!deferred)
    throw new TypeError(`${MANAGED_FIELDS} must be read from the request's own metadata, not through a proxy`);
  return deferred;
}

/** One pair for all objects: V8 keeps accessors in the old generation, where closures would keep each review alive. */
const ACCESSOR: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: object) {
    const deferred = deferredOf(this);
    return (deferred.current ??= { value: deferred.parse() }).value;
  },
  set(this: object, value: unknown) {
    deferredOf(this).current = { value };
  },
};

/** Adds the key to the object, as its last. */
export function defer(metadata: JsonObject, text: string): JsonObject {
  new Holder(metadata, new Deferred(text));
  return Object.defineProperty(metadata, MANAGED_FIELDS, ACCESSOR);
}

/** Where the list that starts here ends, if it is valid JSON of the usual form. */
export function endOfManagedFields(text: string, start: number): number | undefined {
  LIST.lastIndex = start;
  const end = LIST.test(text) ? LIST.lastIndex : undefined;
  // The last match keeps its whole text alive, as `RegExp.input`.
  ANYTHING.test("");
  return end;
}
