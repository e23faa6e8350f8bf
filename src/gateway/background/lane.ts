import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { BackgroundMetrics } from "./metrics.ts";
import { BEAT_MS } from "./protocol.ts";
import { Thread, type Fault, type ThreadOptions } from "./thread.ts";

const FIRST_RESTART_MS = 500;
const LAST_RESTART_MS = 60_000;
/** A thread that has lasted this long starts its backoff anew. */
const HEALTHY_MS = 10 * 60_000;

export interface LaneOptions extends ThreadOptions {
  readonly log: Logger;
  readonly metrics: BackgroundMetrics;
  /** How long a registration waits for `narrowRules`. */
  readonly answerMs: number;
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

  follow(policies: readonly PlannedPolicy[]): void {
    const idsOf = (some: typeof policies) => some.map(({ key, mode }) => key + mode).join();
    if (idsOf(policies) === idsOf(this.#policies)) return;
    this.#policies = policies;
    const dueMs = nowMs() + this.#options.answerMs;
    this.#answers = new Map(
      policies.map(({ key }) => [key, this.#answers.get(key) ?? { narrowing: undefined, dueMs }]),
    );
    if (this.#thread) this.#thread.follow(policies);
    else if (nowMs() >= this.#startAtMs) this.#start();
  }

  look(residentBytes: number): void {
    if (this.#thread) this.#thread.look(residentBytes);
    else if (nowMs() >= this.#startAtMs) this.#start();
  }

  narrowing({ key }: PlannedPolicy): Narrowing {
    const { narrowing, dueMs = 0 } = this.#answers.get(key) ?? {};
    if (!this.#thread || this.#thread.silentLooks * BEAT_MS >= this.#options.answerMs) return "all";
    return narrowing ?? (nowMs() < dueMs ? undefined : "all");
  }

  async close(): Promise<void> {
    await this.#thread?.retire();
    for (const { name } of this.#policies) this.#options.metrics.emptied(name);
  }

  #start(): void {
    this.#startedMs = nowMs();
    try {
      this.#thread = new Thread(this.#options, {
        progress: (progress) => this.#options.metrics.count(progress),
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
    this.#thread = undefined;
    this.#startAtMs = nowMs() + this.#restartMs;
    this.#restartMs = Math.min(2 * this.#restartMs, LAST_RESTART_MS);
  }
}
