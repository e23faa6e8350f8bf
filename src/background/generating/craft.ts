// What the two kinds of work, generating and changing stored objects, are given and must give.
import { LRUCache } from "lru-cache";
import type { PlannedLink } from "../../engine/engine.ts";
import { qualifiedName, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import type { Surroundings } from "../../policies/kyverno/host.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { Guarding, Secrecy, Site } from "../jobs/job.ts";
import type { Pace } from "../jobs/pace.ts";
import type { ServedKinds } from "../jobs/served-kinds.ts";
import type { Gate } from "./gate.ts";
import type { Entry, Ledger } from "./ledger.ts";
import type { MadeObjects } from "./made-objects.ts";
import type { Triggers } from "./triggers.ts";

/** What all policies share. */
export interface Workshop {
  readonly ledger: Ledger;
  readonly served: ServedKinds;
  readonly triggers: Triggers;
  readonly made: MadeObjects;
  /** By object and version, the policies whose changes led to it. */
  readonly changes: LRUCache<string, readonly string[]>;
  readonly guarding: Guarding;
  readonly paces: Readonly<Record<"reading" | "writing" | "polling" | "evaluating", Pace>>;
}

/** One policy's place there. The site's signal also aborts when the policy changes. */
export interface Bench extends Workshop {
  readonly site: Site;
  readonly link: PlannedLink;
  readonly entry: Entry;
  readonly gate: Gate;
  readonly wake: (key: string) => void;
}

export interface Occasion {
  readonly key: string;
  readonly kind: ServedKind;
  /** The ways in which the trigger may have come about, in the order in which to try them. */
  readonly requests: readonly AdmissionRequest[];
  /** It has just happened so, and is not merely looked at again. */
  readonly isEvent: boolean;
  /** What earlier tries have finished. */
  readonly finished: Set<string>;
  readonly secrecy: Secrecy;
}

export interface Craft {
  /** Each trigger is looked at whenever anything changes, and not only once. */
  readonly keepsInStep: boolean;
  act(occasion: Occasion): Promise<void>;
  /** The trigger does not exist. */
  gone?(key: string): Promise<void>;
  /** Work that needs no trigger, once for each version of the policy. */
  readonly begin?: (finished: Set<string>, secrecy: Secrecy) => Promise<void>;
}

export const CALL_MS = { read: 5, write: 20 };
/** A chain of policies, each set off by what the last one made or changed, ends here. */
export const MAX_DEPTH = 5;
const MAX_WRITES = 30;

export const titleOf = ({ kind, metadata }: StoredObject) =>
  `${kind} ${qualifiedName(metadata.name, metadata.namespace)}`;

export const surroundingsOf = ({ link: { scope }, site }: Bench): Surroundings => {
  const { cluster, derive, discover, cached } = scope;
  site.reader.catchUp();
  return { cluster, derive, discover, cached, signal: site.signal };
};

/** Resolves when a call may be made, and only if the policy is still in force. */
export async function turnTo(use: keyof typeof CALL_MS, { paces, site }: Pick<Bench, "paces" | "site">) {
  await (use === "read" ? paces.reading : paces.writing).turn(CALL_MS[use]);
  site.signal.throwIfAborted();
}

/** Notices an object that is written again and again, as when something else keeps changing it back. */
export class Brake {
  readonly #writes: LRUCache<string, { count: number }>;

  constructor(windowMs: number) {
    this.#writes = new LRUCache({ maxSize: 10_000, sizeCalculation: () => 1, ttl: windowMs });
  }

  holds(key: string): boolean {
    const writes = this.#writes.get(key) ?? { count: 0 };
    if (writes.count === 0) this.#writes.set(key, writes);
    return ++writes.count > MAX_WRITES;
  }
}
