// The front's handle on the thread that watches the cluster. There is one for the life of the process.
import { once } from "node:events";
import { MessageChannel, Worker, type MessagePort } from "node:worker_threads";
import { connectCalls, type Remote } from "../../base/calls.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import type { Config } from "../../plan/config/schema.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { SnapshotReport } from "../../services/mirror.ts";
import type { SourceFlags } from "../../services/open-source.ts";
import { isUsable } from "../../snapshot/layout.ts";
import { ADDRESSABLE_BYTES, createSnapshotMemory, setAbandoned, type SnapshotMemory } from "../../snapshot/memory.ts";
import { mergeNeeds, type KindNeed } from "../../snapshot/needs.ts";
import { REPORT_MS, type FrontCalls, type WatcherCalls, type WatcherSetup } from "./protocol.ts";

/** Silence is counted in looks, since the whole process can be paused. */
const [UNTRUSTED_LOOKS, DEAD_LOOKS] = [10_000 / REPORT_MS, 30_000 / REPORT_MS];

export class Watcher {
  readonly memory: SnapshotMemory;
  report: SnapshotReport | undefined;
  readonly #thread: Worker;
  readonly #remote: Remote<WatcherCalls>;
  readonly #log: Logger;
  #faults: string[] = [];
  #looks: NodeJS.Timeout | undefined;
  #silentLooks = 0;
  #end: string | undefined;

  /** A state or a kubeconfig that cannot be read is an `InputError`. */
  static async start(source: SourceFlags, config: Config, log: Logger): Promise<Watcher> {
    const watcher = new Watcher(source, config, log);
    try {
      await watcher.#remote.opened();
    } catch (error) {
      await watcher.close();
      throw (error as Error).name === "InputError" ? new InputError(messageOf(error)) : error;
    }
    watcher.#looks = setInterval(() => watcher.#look(), REPORT_MS);
    return watcher;
  }

  private constructor(source: SourceFlags, { snapshot, logLevel }: Config, log: Logger) {
    const { port1, port2: front } = new MessageChannel();
    // All that can be addressed is reserved, so that a reload can raise the limit.
    const memory = (this.memory = createSnapshotMemory(snapshot.maxMiB * 2 ** 20, ADDRESSABLE_BYTES));
    const { maxStaleSeconds } = snapshot;
    this.#log = log;
    this.#thread = new Worker(new URL("../../../workers/watcher.js", import.meta.url), {
      workerData: { source, memory, maxStaleSeconds, logLevel, front } satisfies WatcherSetup,
      transferList: [front],
      resourceLimits: { maxYoungGenerationSizeMb: 12, stackSizeMb: 16 },
    });
    this.#thread.on("error", (error: Error) => this.#lose(`the watcher failed with ${error.name}`));
    this.#thread.on("exit", () => this.#lose("the watcher has ended"));
    this.#remote = connectCalls<WatcherCalls, FrontCalls>(port1, {
      report: (report, faults) => {
        [this.report, this.#faults, this.#silentLooks] = [report, faults, 0];
        setAbandoned(memory, this.#end !== undefined);
      },
    });
  }

  /** From now on the snapshot holds what these policies need, and no more. */
  hold(policies: readonly PlannedPolicy[], { snapshot, limits }: Config): Promise<void> {
    const needs = [...mergeNeeds(policies.flatMap((policy) => policy.needs)).values()];
    const indexing = policies.filter((policy) => policy.needs.some(({ indexes }) => indexes.length > 0));
    return this.#remote.hold({ ...snapshot, needs, indexing, heapMiB: limits.workerHeapMiB });
  }

  /** Resolves, once none of the needs is still on its way, to why some cannot be met. */
  async settled(needs: readonly KindNeed[], signal: AbortSignal): Promise<string[]> {
    signal.throwIfAborted();
    const abandoned = once(signal, "abort").then(() => Promise.reject(signal.reason as Error));
    return Promise.race([this.#remote.settled(needs), abandoned]);
  }

  /** Why some of what is held cannot be read. */
  faults(): readonly string[] {
    return this.#faults;
  }

  /** A new port that serves `ClusterCalls`. */
  connect(): MessagePort {
    const { port1, port2 } = new MessageChannel();
    this.#remote.serve(port1).catch(() => port1.close());
    return port2;
  }

  /** One kind in trouble is a matter for its readers. With none current and no word from it, the API server is lost. */
  unready(): readonly string[] {
    if (this.#end !== undefined) return [this.#end];
    if (this.#silentLooks >= UNTRUSTED_LOOKS) return ["the watcher has fallen silent"];
    const tables = this.report?.tables ?? [];
    const isLost = tables.some(({ status, isRefused }) => status === "stale" && !isRefused);
    return isLost && !tables.some(({ status }) => isUsable(status)) ? this.#faults : [];
  }

  /** What only a restart mends. */
  dead(): string[] {
    if (this.#end !== undefined) return [this.#end];
    return this.#silentLooks >= DEAD_LOOKS ? ["the watcher has fallen silent"] : [];
  }

  async close(): Promise<void> {
    this.#end ??= "shutting down";
    clearInterval(this.#looks);
    await this.#thread.terminate();
  }

  #look(): void {
    if (++this.#silentLooks !== UNTRUSTED_LOOKS || this.#end !== undefined) return;
    this.#log.error("the watcher has fallen silent");
    setAbandoned(this.memory, true);
  }

  /** With no one to keep it current, the snapshot must stop giving answers. */
  #lose(cause: string): void {
    if (this.#end !== undefined) return;
    this.#log.error((this.#end = cause));
    setAbandoned(this.memory, true);
  }
}
