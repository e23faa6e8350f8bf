import { runsController } from "../../background/reconciler.ts";
import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { BackgroundMetrics } from "./metrics.ts";
import { BEAT_MS, type Fault, type Progress } from "./protocol.ts";
import { Thread, type ThreadOptions } from "./thread.ts";

const FIRST_RESTART_MS = 500;
const LAST_RESTART_MS = 60_000;
/** A thread that has lasted this long starts its backoff anew. */
const HEALTHY_MS = 10 * 60_000;

export interface LaneOptions extends ThreadOptions {
  readonly log: Logger;
  readonly metrics: BackgroundMetrics;
  /** How long a registration waits for `narrowRules`. */
  readonly answerMs: number;
  /** A thread is being ended for its memory. */
  readonly onBloated: () => void;
}

/** `"all"` where `narrowRules` cannot be relied on, and `undefined` while its first answer may still come. */
type Narrowing = readonly Rule[] | "all" | undefined;

/** Policies that share a fate, and one thread after another for them. */
export class Lane {
  readonly #options: LaneOptions;
  #policies: readonly PlannedPolicy[] = [];
  /** By policy key. */
  #answers = new Map<string, { narrowing: Narrowing; dueMs: number }>();
  #thread: Thread | undefined;
  #startedMs = 0;
  #startAtMs = 0;
  #restartMs = FIRST_RESTART_MS;

  constructor(options: LaneOptions) {
    this.#options = options;
  }

  get thread(): Thread | undefined {
    return this.#thread;
  }

  follow(policies: readonly PlannedPolicy[]): void {
    const idsOf = (some: typeof policies) => some.map(({ key, mode }) => key + mode).join();
    if (idsOf(policies) === idsOf(this.#policies)) return;
    this.#empty(this.#policies.filter(({ name }) => !policies.some((it) => it.name === name && runsController(it))));
    this.#policies = policies;
    const dueMs = nowMs() + this.#options.answerMs;
    this.#answers = new Map(
      policies.map(({ key }) => [key, this.#answers.get(key) ?? { narrowing: undefined, dueMs }]),
    );
    if (this.#thread) this.#thread.follow(policies);
    else if (nowMs() >= this.#startAtMs) this.#start();
  }

  look(changeMiB: number): void {
    if (this.#thread) this.#thread.look(changeMiB);
    else if (nowMs() >= this.#startAtMs) this.#start();
  }

  narrowing({ key }: PlannedPolicy): Narrowing {
    const { narrowing, dueMs = 0 } = this.#answers.get(key) ?? {};
    if (!this.#thread || this.#thread.silentLooks * BEAT_MS >= this.#options.answerMs) return "all";
    return narrowing ?? (nowMs() < dueMs ? undefined : "all");
  }

  async close(): Promise<void> {
    this.#empty(this.#policies);
    this.#policies = [];
    await this.#thread?.retire();
  }

  #empty(policies: readonly PlannedPolicy[]): void {
    for (const { name } of policies.filter(runsController)) this.#options.metrics.queued(name, 0);
  }

  /** The depth of a controller that has been stopped must not replace that of its successor. */
  #count(progress: Progress): void {
    const { plugin, depth } = progress;
    this.#options.metrics.count(progress);
    if (this.#policies.some((it) => it.name === plugin && runsController(it)))
      this.#options.metrics.queued(plugin, depth);
  }

  #start(): void {
    this.#startedMs = nowMs();
    try {
      this.#thread = new Thread(this.#options, {
        progress: (progress) => this.#count(progress),
        narrowed: (key, rules) =>
          this.#answers.has(key) && this.#answers.set(key, { narrowing: rules ?? "all", dueMs: 0 }),
        fault: (fault, detail) => this.#lose(fault, detail),
      });
      this.#thread.follow(this.#policies);
    } catch (error) {
      this.#lose("exit", messageOf(error));
    }
  }

  #lose(cause: Fault, detail: string | undefined): void {
    const { log, metrics } = this.#options;
    if (nowMs() - this.#startedMs > HEALTHY_MS) this.#restartMs = FIRST_RESTART_MS;
    for (const { name: plugin, key } of this.#policies) {
      const restartSeconds = this.#restartMs / 1000;
      log.error(
        { plugin, cause, detail, restartSeconds },
        "a plugin's background thread has ended, and will be replaced",
      );
      metrics.replaced(plugin, cause);
      this.#answers.set(key, { narrowing: "all", dueMs: 0 });
    }
    this.#empty(this.#policies);
    if (cause === "memory") this.#options.onBloated();
    this.#thread = undefined;
    this.#startAtMs = nowMs() + this.#restartMs;
    this.#restartMs = Math.min(2 * this.#restartMs, LAST_RESTART_MS);
  }
}
