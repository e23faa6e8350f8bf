// Clears up after policies that have gone.
import { nowMs } from "../../base/clock.ts";
import { ifPresent } from "../../cluster/if-present.ts";
import { resourcePath, withQuery } from "../../cluster/paths.ts";
import { namespaces } from "../../sdk/common-reads.ts";
import { JobQueue } from "../jobs/job-queue.ts";
import type { Site, Standing } from "../jobs/job.ts";
import { turnTo, type Workshop } from "./craft.ts";
import type { Entry } from "./ledger.ts";
import { MADE_BY, originOf } from "./origin.ts";

/** What the log and metrics call the work that belongs to no policy in force. */
export const GENERATING = "sluice:generating";

/** In a roll-out the Lease can pass to a replica whose files are older, and lack a policy that has only just come. */
const GRACE_MS = 60_000;
const RECHECK_MS = 5000;

export class Retirements {
  readonly #queue: JobQueue;
  /** By id, when each is looked at next. */
  readonly #dueMs = new Map<string, number>();
  #present: ReadonlySet<string> = new Set();

  constructor(
    private readonly site: Site,
    private readonly workshop: Workshop,
  ) {
    this.#queue = new JobQueue(site, GENERATING, 1, (id) => this.#retire(id));
  }

  get standing(): Standing {
    return { name: GENERATING, depth: this.#queue.depth, trouble: this.#queue.trouble };
  }

  /** Call it often, with the ids of the policies in the plan. */
  follow(present: ReadonlySet<string>): void {
    for (const [id, entry] of this.workshop.ledger.entries) {
      const waitMs = entry.object || this.#present.has(id) ? 0 : GRACE_MS;
      const dueMs = this.#dueMs.get(id) ?? nowMs() + waitMs;
      if (present.has(id)) this.#dueMs.delete(id);
      else this.#dueMs.set(id, dueMs > nowMs() ? dueMs : nowMs() + RECHECK_MS);
      if (!present.has(id) && dueMs <= nowMs()) queueMicrotask(() => this.#queue.addRoutine(id));
    }
    this.#present = present;
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  async #retire(id: string): Promise<void> {
    const { ledger, paces } = this.workshop;
    const { site } = this;
    const entry = ledger.entries.get(id);
    if (!entry || !(await this.#isGone(entry))) return;
    const home = entry.object?.namespace;
    // Sluice's rights in a namespace go with it, as does all that was made there.
    const isAllGone = home !== undefined && !(await site.source.get(namespaces, home));
    for (const kind of entry.removes && !isAllGone ? entry.made : [])
      for await (const page of site.source.pages(kind, { namespace: kind.namespace, labels: { [MADE_BY]: id } }))
        for (const { metadata } of page.filter((it) => originOf(it)?.policy === entry.name)) {
          await turnTo("write", { site, paces });
          if (this.#present.has(id)) return;
          const { name, namespace, uid } = metadata;
          await site.source.write(kind, { verb: "delete", name, namespace, uid });
        }
    if (this.#present.has(id)) return;
    ledger.entries.delete(id);
    this.#dueMs.delete(id);
  }

  /** A policy that is broken or switched off has not gone. Nor has one that went with its CRD, which nobody means so. */
  async #isGone({ object }: Entry): Promise<boolean> {
    if (!object) return true;
    await turnTo("read", { site: this.site, paces: this.workshop.paces });
    const { name, namespace } = object;
    const path = withQuery(resourcePath(object, { namespace }), { fieldSelector: `metadata.name=${name}` });
    return (await ifPresent(this.site.client.call<{ items: unknown[] }>("GET", path)))?.items.length === 0;
  }
}
