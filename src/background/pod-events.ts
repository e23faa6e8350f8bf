// Shows the refusal of a controller's pod where people look: as an Event on the workload that they applied.
import { randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Logger } from "../base/log.ts";
import { failureReporter } from "../base/retry.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { resourcePath } from "../cluster/paths.ts";
import { own } from "../kube/json.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { Permission } from "../sdk/plugin.ts";

const REPEAT_AFTER_MS = 5 * 60_000;
/** Past this many in that time, the decision log alone has them. */
const MAX_EVENTS = 500;
/** Anyone can make up owners, and must not use up the others' share. */
const MAX_IN_NAMESPACE = 100;
const MAX_MESSAGE_BYTES = 1024;
/** `kubectl describe` prints the message on the terminals of others than its author. */
const CONTROL_CHARACTERS = /\p{Cc}+/gu;
const CALL = { timeoutMs: 10_000 };

/** Owners that another workload made. */
const GO_BETWEENS = {
  ReplicaSet: { apiVersion: "apps/v1", resource: "replicasets" },
  Job: { apiVersion: "batch/v1", resource: "jobs" },
};

export const POD_EVENT_PERMISSIONS: readonly Permission[] = [
  { apiGroups: [""], resources: ["events"], verbs: ["create"] },
  { apiGroups: ["apps"], resources: ["replicasets"], verbs: ["get"] },
  { apiGroups: ["batch"], resources: ["jobs"], verbs: ["get"] },
];

type Reference = Record<"apiVersion" | "kind" | "name" | "uid", string>;

export interface PodRefusal {
  readonly namespace: string;
  readonly owner: Reference;
  readonly policy: string;
  readonly message: string;
}

function within(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

export class PodEvents {
  /** The namespace of each. */
  readonly #recent = new LRUCache<string, string>({ max: MAX_EVENTS, ttl: REPEAT_AFTER_MS });
  readonly #report: (error: unknown) => void;

  constructor(
    private readonly client: ApiClient,
    log: Logger,
  ) {
    this.#report = failureReporter(log, "cannot show a refused pod as an Event");
  }

  add(refusal: PodRefusal): void {
    const key = `${refusal.owner.uid} ${refusal.policy}`;
    if (this.#recent.has(key)) return;
    if (this.#recent.size === MAX_EVENTS && !this.#recent.purgeStale()) return;
    if ([...this.#recent.values()].filter((it) => it === refusal.namespace).length >= MAX_IN_NAMESPACE) return;
    this.#recent.set(key, refusal.namespace);
    this.#create(refusal).catch(this.#report);
  }

  async #create({ namespace, owner, policy, message }: PodRefusal): Promise<void> {
    const { apiVersion, kind, name, uid } = await this.#workloadOf(owner, namespace);
    const now = new Date().toISOString().replace(/\.\d+/, "");
    const body = {
      metadata: { name: `${name.slice(0, 200)}.${randomBytes(8).toString("hex")}`, namespace },
      involvedObject: { apiVersion, kind, name, uid, namespace },
      type: "Warning",
      reason: "PodRefused",
      message: within(`${policy} refused a pod: ${message}`.replace(CONTROL_CHARACTERS, " "), MAX_MESSAGE_BYTES),
      source: { component: "sluice" },
      count: 1,
      firstTimestamp: now,
      lastTimestamp: now,
    };
    await this.client.call("POST", resourcePath({ apiVersion: "v1", resource: "events" }, { namespace }), {
      ...CALL,
      body,
    });
  }

  async #workloadOf(owner: Reference, namespace: string): Promise<Reference> {
    const kind = own(GO_BETWEENS, owner.kind);
    if (kind?.apiVersion !== owner.apiVersion) return owner;
    const stored = await ifPresent(
      this.client.call<StoredObject>("GET", resourcePath(kind, { name: owner.name, namespace }), CALL),
    );
    const above = stored?.metadata.uid === owner.uid && stored.metadata.ownerReferences?.find((it) => it.controller);
    return above ? (above as Reference) : owner;
  }
}
