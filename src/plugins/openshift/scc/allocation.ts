// The user ids, group ids and SELinux level that a namespace's annotations allot to its pods.
import type { StoredObject } from "../../../sdk/index.ts";

export const UID_RANGE = "openshift.io/sa.scc.uid-range";
export const MCS = "openshift.io/sa.scc.mcs";
export const SUPPLEMENTAL_GROUPS = "openshift.io/sa.scc.supplemental-groups";

export type Id = number | bigint;

export interface IdRange {
  readonly min: Id;
  readonly max: Id;
}

/** Says why an SCC cannot be applied, through its own fault or the namespace's. */
export class Unusable extends Error {}

// As in Go's Sscanf: white space but a line feed may precede each number, and anything may follow the second.
const NUMBER = String.raw`[^\P{White_Space}\n]*(\d+)`;
const START_AND_SIZE = new RegExp(`^${NUMBER}/${NUMBER}`, "u");
const START_AND_END = new RegExp(`^${NUMBER}-${NUMBER}`, "u");
const MAX_ID = 2 ** 32 - 1;

/** Reads `start/size` or `start-end`. The end of the first form wraps around at 32 bits, as OpenShift's does. */
export function parseBlock(text: string): IdRange | undefined {
  const sized = text.includes("/");
  const match = (sized ? START_AND_SIZE : START_AND_END).exec(text);
  if (!match) return undefined;
  const [min, second] = [Number(match[1]), Number(match[2])];
  if (min > MAX_ID || second > MAX_ID) return undefined;
  return { min, max: sized ? (min + second - 1) >>> 0 : second };
}

/** Each annotation is parsed on demand: a malformed one harms only the SCCs that need it. */
export class Allocation {
  readonly namespace: string;
  readonly #annotations: Readonly<Record<string, string>>;

  constructor({ metadata }: StoredObject) {
    this.namespace = metadata.name;
    this.#annotations = metadata.annotations ?? {};
  }

  /** The annotations that every pod waits for, whichever SCC it will get. */
  missing(): string[] {
    return [UID_RANGE, MCS].filter((key) => this.#annotations[key] == null);
  }

  uids(): IdRange {
    return this.#block(UID_RANGE, this.#text(UID_RANGE));
  }

  groups(): IdRange[] {
    const key = this.#annotations[SUPPLEMENTAL_GROUPS] == null ? UID_RANGE : SUPPLEMENTAL_GROUPS;
    return this.#text(key)
      .split(",")
      .map((block) => this.#block(key, block));
  }

  level(): string {
    return this.#text(MCS);
  }

  #text(key: string): string {
    const text: unknown = this.#annotations[key];
    if (typeof text !== "string") throw this.#malformed(key, "must be a string");
    if (text === "") throw this.#malformed(key, "is empty");
    return text;
  }

  #block(key: string, text: string): IdRange {
    const block = parseBlock(text);
    if (!block) throw this.#malformed(key, "must be start/size or start-end, in 32-bit numbers");
    return block;
  }

  #malformed(key: string, problem: string): Unusable {
    return new Unusable(`the annotation ${key} of namespace ${this.namespace} ${problem}`);
  }
}
