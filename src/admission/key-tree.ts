// kube-apiserver writes each kind's fields in a fixed order, so a cluster's reviews repeat a few hundred runs of keys.
// This tree learns them. It holds keys only, never values.
import { setOwn, type JsonObject } from "../kube/json.ts";
import { MANAGED_FIELDS } from "./managed-fields.ts";
import type { Demand } from "./unread.ts";

/** Past these, an object is a map with keys of the user's choosing, and there is nothing to learn. */
const MAX_KEYS = 40;
const MAX_KEY_BYTES = 128;
/** Past this the oldest of a node's children is dropped for a new one, but only at one miss in so many. */
const [MAX_CHILDREN, MISSES_PER_CHILD] = [24, 256];
/** The whole tree is dropped, and learnt again. */
const MAX_NODES = 16_384;
/** Compiling a builder costs as much as a few dozen plain builds. */
const COMPILE_AFTER = 32;

type Builder = (values: readonly unknown[], first: number) => JsonObject;

/** An object literal gets its hidden class at once, where setting keys one by one looks up a transition for each. */
function compile(keys: readonly string[]): Builder {
  // Only as a computed key is `__proto__` an ordinary one.
  const quoted = keys.map((key) => (key === "__proto__" ? '["__proto__"]' : JSON.stringify(key)));
  const fields = quoted.map((key, at) => `${key}: values[first + ${at}]`);
  // oxlint-disable-next-line typescript/no-implied-eval -- the only text from outside is the keys, as JSON strings
  return new Function("values", "first", `return { ${fields.join(", ")} };`) as Builder;
}

/** The keys that an object has had so far. */
export class KeyNode {
  firstChild: KeyNode | undefined = undefined;
  sibling: KeyNode | undefined = undefined;
  /** Where an object under this key starts. */
  inner: KeyNode | undefined = undefined;
  readonly key: string;
  /** The size of the last key as it is written, with its quotes and colon. */
  readonly length: number;
  readonly isManagedFields: boolean;
  readonly demand: Demand;
  /** Those bytes, four at a time. The last word overlaps the one before. */
  readonly head: number;
  readonly #middle: number[] = [];
  readonly #tail: number;
  children = 0;
  #misses = 0;
  #builder: Builder | undefined = undefined;
  #builds = 0;

  constructor(
    readonly keys: readonly string[],
    /** By key, for all nodes of this root. */
    readonly demands = new Map<string, Demand>(),
    written: Buffer = Buffer.alloc(4),
  ) {
    this.key = keys.at(-1) ?? "";
    this.length = written.length;
    this.demand = demands.get(this.key) ?? { readers: 0 };
    demands.set(this.key, this.demand);
    this.isManagedFields = this.key === MANAGED_FIELDS;
    this.head = written.readInt32LE(0);
    for (let at = 4; at < written.length - 4; at += 4) this.#middle.push(written.readInt32LE(at));
    this.#tail = written.readInt32LE(written.length - 4);
  }

  /** Whether the rest of the key follows its `head`. */
  isWrittenAt(view: DataView, start: number): boolean {
    if (view.getInt32(start + this.length - 4, true) !== this.#tail) return false;
    if (this.length <= 8) return true;
    const middle = this.#middle;
    for (let at = 0; at < middle.length; at++) if (view.getInt32(start + 4 + at * 4, true) !== middle[at]) return false;
    return true;
  }

  /** Among users' labels there is always a new key, and learning each would cost more than it saves. */
  mayLearn(): boolean {
    return this.keys.length < MAX_KEYS && (this.children < MAX_CHILDREN || ++this.#misses % MISSES_PER_CHILD === 0);
  }

  /** The object with these keys, and the values from `first` on. */
  build(values: readonly unknown[], first: number): JsonObject {
    if (this.#builder) return this.#builder(values, first);
    if (++this.#builds === COMPILE_AFTER) this.#builder = compile(this.keys);
    const object: JsonObject = {};
    for (const [at, key] of this.keys.entries()) setOwn(object, key, values[first + at]);
    return object;
  }
}

export class KeyTree {
  /** Objects under one key look alike wherever they are, so they share a root. */
  readonly #roots = new Map<string, KeyNode>();
  #nodes = 0;
  /** For a value whose key is not known. */
  anywhere = new KeyNode([]);

  rootUnder(key: string): KeyNode {
    let root = this.#roots.get(key);
    if (!root) this.#roots.set(key, (root = new KeyNode([])));
    return root;
  }

  /** `undefined` where the key is not worth learning. */
  learn(parent: KeyNode, written: Buffer): KeyNode | undefined {
    if (written.length < 4 || written.length > MAX_KEY_BYTES) return undefined;
    if (++this.#nodes % MAX_NODES === 0) {
      this.#roots.clear();
      this.anywhere = new KeyNode([]);
    }
    // Decoded afresh, since a slice of the review's text would keep all of it alive.
    const key = JSON.parse(written.toString("utf8", 0, written.length - 1)) as string;
    const child = new KeyNode([...parent.keys, key], parent.demands, written);
    child.sibling = parent.firstChild;
    parent.firstChild = child;
    parent.children++;
    let last: KeyNode | undefined = child;
    for (let count = 1; last && count < MAX_CHILDREN; count++) last = last.sibling;
    if (last) last.sibling = undefined;
    return child;
  }
}
