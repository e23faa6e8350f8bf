// `managedFields` is a third of a typical review, nearly half of its parsing, and read by no rule. So it is checked by a
// regular expression, which is ten times quicker than parsing, and parsed only if a plugin asks for it.
import { randomUUID } from "node:crypto";
import { isObject, parseJson, type JsonObject } from "../kube/json.ts";

export const MANAGED_FIELDS = "managedFields";

const OPENING = `${MANAGED_FIELDS}":[`;
/** No caller can know it, so where it turns up after parsing is where it was put. */
const MARK = randomUUID();
/** Past this, the expression could run out of stack. */
const MAX_TEXT_LENGTH = 4 << 20;
const MAX_DEPTH = 16;
/** Room for what follows `oldObject` in a review. */
const TAIL_LENGTH = 200;

const PLAIN = String.raw`[^"\\\x00-\x1f]*`;
const STRING = String.raw`"${PLAIN}(?:\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})${PLAIN})*"`;

const objectOf = (value: string) => String.raw`\{(?:${STRING}:${value}(?:,(?!\})|(?=\})))*\}`;
const nested = (depth: number): string => (depth === 0 ? String.raw`\{\}` : objectOf(nested(depth - 1)));

/** The subset of JSON in which kube-apiserver writes the list. No two ways lead through it, so it runs in linear time. */
const LIST = new RegExp(String.raw`\[(?:${objectOf(`(?:${STRING}|${nested(MAX_DEPTH)})`)}(?:,(?!\])|(?=\])))*\]`, "y");

/** A list that has not been parsed. */
export class Deferred {
  /** Holds the list once a plugin has read or replaced it. */
  current: { value: unknown } | undefined;

  constructor(readonly text: string) {}

  /** A new copy of the list as it came. */
  parse(): unknown {
    return JSON.parse(this.text);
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

function defer(metadata: JsonObject, deferred: Deferred): void {
  // Turning a value into an accessor would make the whole object a slow dictionary.
  delete metadata[MANAGED_FIELDS];
  Object.defineProperty(new Holder(metadata, deferred), MANAGED_FIELDS, ACCESSOR);
}

/** The next list that is wholly in the subset, as its start and end. */
function findList(text: string, from: number): [start: number, end: number] | undefined {
  const at = text.indexOf(OPENING, from);
  // In valid JSON, a quote after a comma and before a word can only open a key.
  if (at === -1 || !text.startsWith(',"', at - 2)) return undefined;
  const start = (LIST.lastIndex = at + OPENING.length - 1);
  return LIST.test(text) ? [start, LIST.lastIndex] : undefined;
}

const child = (parent: unknown, key: string) => (isObject(parent) ? parent[key] : undefined);

/** `defer` puts the key last, so it must be there already. */
const isLastKey = (metadata: JsonObject) => Object.keys(metadata).at(-1) === MANAGED_FIELDS;

function parseWithout(text: string, lists: [start: number, end: number][]): unknown {
  let rest = "";
  let copied = 0;
  for (const [at, [start, end]] of lists.entries()) {
    rest += `${text.slice(copied, start)}"${MARK}${at}"`;
    copied = end;
  }
  const review = parseJson(rest + text.slice(copied));
  const request = child(review, "request");
  let placed = 0;
  for (const object of [child(request, "object"), child(request, "oldObject")]) {
    const metadata = child(object, "metadata");
    const list = lists[placed];
    if (list && isObject(metadata) && metadata[MANAGED_FIELDS] === MARK + placed && isLastKey(metadata)) {
      defer(metadata, new Deferred(text.slice(...list)));
      placed++;
    }
  }
  return placed === lists.length ? review : undefined;
}

/** Gives what `parseJson` gives, or throws what it throws, for any text. */
export function parseDeferringManagedFields(text: string): unknown {
  const first = text.length <= MAX_TEXT_LENGTH ? findList(text, 0) : undefined;
  if (!first) return parseJson(text);
  // Only an update has a second list, and looking for it means reading all the rest.
  const second = text.includes('oldObject":null', text.length - TAIL_LENGTH) ? undefined : findList(text, first[1]);
  try {
    return parseWithout(text, second ? [first, second] : [first]) ?? parseJson(text);
  } catch {
    // The error must speak of positions in the text as it came.
    return parseJson(text);
  }
}
