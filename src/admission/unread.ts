// Stands for an object or a list under a key that no policy has read yet. It is parsed when it is first touched, and
// from then on that key is parsed at once. Most of a pod is never read, and this saves a third of a worker's time.
import { setOwn, type JsonObject } from "../kube/json.ts";

/** What one worker has learnt of a key. */
export interface Demand {
  /** The `reader` of each kind of review that has touched it. */
  readers: number;
}

/** Of one review. */
export interface Touches {
  /** One bit. Mutators and validators read differently, so each phase has its own. */
  readonly reader: number;
  /** False once Sluice itself is reading, as for the decision log. */
  areLearnt: boolean;
  /** Some part has been parsed late, and so is on no trail. */
  areMade: boolean;
}

const TRAPS = [
  "set",
  "has",
  "ownKeys",
  "getOwnPropertyDescriptor",
  "defineProperty",
  "deleteProperty",
  "preventExtensions",
] as const;

/** No plugin has this key. */
const PLAIN = Symbol("plain");

const parse = (raw: string) => JSON.parse(Buffer.from(raw, "latin1").toString()) as JsonObject;

class Unread {
  constructor(
    private raw: string | undefined,
    private readonly demand: Demand,
    private readonly touches: Touches,
  ) {}

  get(target: object, key: PropertyKey, receiver: unknown): unknown {
    if (key === PLAIN) return this.raw === undefined ? target : parse(this.raw);
    this.fill(target);
    return Reflect.get(target, key, receiver);
  }

  fill(target: object): void {
    if (this.raw === undefined) return;
    const value = parse(this.raw);
    for (const key of Object.keys(value)) setOwn(target as JsonObject, key, value[key]);
    this.raw = undefined;
    if (this.touches.areLearnt) this.demand.readers |= this.touches.reader;
    this.touches.areMade = true;
  }
}

for (const trap of TRAPS) {
  const forward = Reflect[trap] as (target: object, ...rest: unknown[]) => unknown;
  setOwn<unknown>(
    Unread.prototype as unknown as JsonObject,
    trap,
    function (this: Unread, target: object, ...rest: unknown[]) {
      this.fill(target);
      return forward(target, ...rest);
    },
  );
}

/** `raw` is valid JSON with short integers, one character for each byte. */
export const unread = (raw: string, isList: boolean, demand: Demand, touches: Touches): unknown =>
  new Proxy(isList ? [] : {}, new Unread(raw, demand, touches) as ProxyHandler<object>);

/** For a walk that changes nothing: through a proxy it would take several times as long. */
export const plainOf = <T extends object>(value: T): T => (value as { [PLAIN]?: T })[PLAIN] ?? value;

/** Only code that clones or prints a value outside JavaScript can tell a proxy from it, and it needs one of these words. */
const MAY_TELL = /structuredClone|postMessage|console|process|global|eval|Function|\brequire\b|\bimport\b/;
const OWN_LINES = /^const require = .*$|^import (?:[\w\s{},*$]+) from "file:[^"]*\/sdk\/(?:index|kube)\.js";$/gm;

/** Whether a compiled module works on unread parts as it would on parsed ones. */
export const toleratesUnread = (code: string) => !MAY_TELL.test(code.replace(OWN_LINES, ""));
