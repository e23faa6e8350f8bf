// What the next holder of the Lease must know of each policy. It is a ConfigMap beside the Lease.
import { isApiError } from "../../kube/api-error.ts";
import { equalJson } from "../../kube/json.ts";
import type { KindPart, KindRef, StoredObject } from "../../kube/objects.ts";
import type { Permission } from "../../sdk/plugin.ts";
import type { Site } from "../jobs/job.ts";
import type { Mark } from "./marks.ts";

export interface Entry {
  readonly name: string;
  /** Triggers before this were there already. */
  readonly since: Mark;
  /** The policy's own object. One from a file has none. */
  object?: KindRef & { readonly name: string; readonly namespace?: string };
  /** A digest of its spec. */
  basis?: string;
  /** What it made goes when it does. */
  removes?: boolean;
  /** Each is noted before the first object of it is made. */
  made: KindPart[];
  /** By group and kind: the triggers up to here have been dealt with, but for those that are `owed`. */
  done: Record<string, Mark>;
  owed: Record<string, "CREATE" | "UPDATE">;
}

const CONFIG_MAPS = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };

/** The install names the ConfigMap. */
export const LEDGER_PERMISSIONS: readonly Permission[] = [
  { apiGroups: [""], resources: ["configmaps"], verbs: ["create"] },
  { apiGroups: [""], resources: ["configmaps"], resourceNames: [], verbs: ["get", "update"] },
];

/** A ConfigMap holds 1 MiB. */
const MAX_BYTES = 1_000_000;

/** If there is no room for all, tenants' largest entries are left out, so that they cannot stop the others. */
function dataOf(entries: ReadonlyMap<string, Entry>): Record<string, string> {
  const texts = Array.from(entries, ([id, entry]) => {
    const text = JSON.stringify(entry);
    return { id, text, bytes: id.length + Buffer.byteLength(text), rank: Number(Boolean(entry.object?.namespace)) };
  }).sort((left, right) => left.rank - right.rank || left.bytes - right.bytes);
  let total = 0;
  const kept = texts.filter(({ bytes, rank }) => (total += bytes) <= MAX_BYTES || rank === 0);
  return Object.fromEntries(kept.map(({ id, text }) => [id, text]));
}

export class Ledger {
  /** By the policy's id. */
  readonly entries = new Map<string, Entry>();
  readonly #place: { name: string; namespace: string };
  #resourceVersion: string | undefined;
  #saved: Record<string, string> = {};
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(private readonly site: Site) {
    this.#place = { name: `${site.home.name}-generating`, namespace: site.home.namespace };
  }

  async load(): Promise<void> {
    const data = ((await this.#read())?.data ?? {}) as Record<string, string>;
    for (const [id, text] of Object.entries(data)) this.entries.set(id, JSON.parse(text) as Entry);
    this.#saved = data;
  }

  /** Whether it is stored that the policy makes this kind. */
  holds(id: string, kind: KindPart): boolean {
    return this.#saved[id]?.includes(JSON.stringify(kind)) ?? false;
  }

  /** Resolves once the entries are stored as they are now. Calls share a write, and there is none without a change. */
  save(): Promise<void> {
    if (this.#next) return this.#next;
    const next = (this.#next = this.#last.then(() => ((this.#next = undefined), this.#write())));
    this.#last = next.catch(() => undefined);
    return next;
  }

  async #read(): Promise<StoredObject | undefined> {
    const stored = await this.site.source.get(CONFIG_MAPS, this.#place.name, this.#place.namespace);
    this.#resourceVersion = stored?.metadata.resourceVersion;
    return stored;
  }

  async #write(): Promise<void> {
    const data = dataOf(this.entries);
    const resourceVersion = this.#resourceVersion;
    if (equalJson(data, this.#saved)) return;
    const object = { metadata: { ...this.#place, resourceVersion }, data };
    try {
      const stored = await this.site.source.write(CONFIG_MAPS, { verb: resourceVersion ? "update" : "create", object });
      [this.#saved, this.#resourceVersion] = [data, stored?.metadata.resourceVersion];
    } catch (error) {
      // The last holder's parting write, or a deletion. The next try goes over it.
      if (isApiError(error, 409) || isApiError(error, 404)) await this.#read();
      throw error;
    }
  }
}
