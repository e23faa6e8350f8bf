import { once } from "node:events";
import type { Change } from "../cluster/api.ts";
import { InputError } from "../base/errors.ts";
import { groupOf, type KindRef, type ListOptions, type StoredObject, type UserInfo } from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";
import type { TableLayout } from "../snapshot/layout.ts";
import { isUsable, type SnapshotMemory } from "../snapshot/memory.ts";
import { SnapshotWriter } from "../snapshot/writer.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { Feed, type FeedOptions, type TableReport } from "./feed.ts";
import { writeThrough } from "./write-through.ts";

const SYNC_TIMEOUT_MS = 120_000;

export interface SnapshotReport {
  readonly tables: readonly TableReport[];
  readonly bytes: { readonly live: number; readonly resident: number };
}

/** Why the snapshot cannot be judged on, one line for each kind. */
export function snapshotFaults({ tables }: SnapshotReport): string[] {
  return tables
    .filter(({ status }) => !isUsable(status))
    .map(({ resource, status, cause }) => `${resource} is ${status}${cause ? `: ${cause}` : ""}`);
}

/** Mirrors a cluster into the snapshot, and makes the plugins' live calls. */
export class Mirror implements ClusterCalls {
  readonly feeds: readonly Feed[];
  readonly #source: FeedOptions["source"];
  readonly #writer: SnapshotWriter;

  constructor(memory: SnapshotMemory, tables: readonly TableLayout[], options: Omit<FeedOptions, "writer">) {
    this.#source = options.source;
    this.#writer = new SnapshotWriter(memory, tables);
    this.feeds = tables.map((table) => new Feed(table, { ...options, writer: this.#writer }));
  }

  report(): SnapshotReport {
    return { tables: this.feeds.map((feed) => feed.report()), bytes: this.#writer.bytes };
  }

  /** Resolves once each kind has been listed, or is known to be absent or out of reach. */
  async settled(signal?: AbortSignal): Promise<void> {
    for (const feed of this.feeds) if (feed.report().status === "syncing") await once(feed, "status", { signal });
  }

  /** For a command that must read the whole snapshot or stop. */
  async synced(): Promise<void> {
    // On a time-out the faults name the kinds that are still syncing.
    await this.settled(AbortSignal.timeout(SYNC_TIMEOUT_MS)).catch(() => undefined);
    const faults = snapshotFaults(this.report());
    if (faults.length > 0) throw new InputError(`the cluster cannot be read: ${faults.join("; ")}`);
  }

  get(kind: KindRef, name: string, namespace?: string) {
    return this.#source.get(kind, name, namespace);
  }

  async list(kind: KindRef, options?: ListOptions) {
    const pages: StoredObject[][] = [];
    for await (const page of this.#source.pages(kind, options)) pages.push(page);
    return pages.flat();
  }

  write(kind: KindRef, change: Change) {
    const [resource] = kind.resource.split("/");
    const watching = this.feeds.filter(
      ({ table }) =>
        this.#source.live &&
        table.kind.resource === resource &&
        groupOf(table.kind.apiVersion) === groupOf(kind.apiVersion),
    );
    const write = () => this.#source.write(kind, change);
    return watching.reduce((inner, feed) => () => writeThrough(feed, this.#writer, change, inner), write)();
  }

  reviewAccess(user: UserInfo, action: Action) {
    return this.#source.reviewAccess(user, action);
  }

  discover(group: string) {
    return this.#source.discover(group);
  }
}
