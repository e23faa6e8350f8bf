import { runsController } from "../../background/reconciler.ts";
import { nowMs } from "../../base/clock.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { Progress } from "./protocol.ts";
import { Succession, type SuccessionOptions } from "./succession.ts";
import type { Thread } from "./thread.ts";

export interface LaneOptions extends SuccessionOptions {
  /** How long a registration waits for `narrowRules`. */
  readonly answerMs: number;
  readonly onNarrowed: () => void;
}

/** `"all"` where `narrowRules` cannot be relied on, and `undefined` while its first answer may still come. */
type Narrowing = readonly Rule[] | "all" | undefined;

/** Policies that share a fate, and one thread after another for them. */
export class Lane {
  readonly #options: LaneOptions;
  #policies: readonly PlannedPolicy[] = [];
  /** By policy key. */
  #answers = new Map<string, { narrowing: Narrowing; dueMs: number }>();
  readonly #threads: Succession;

  constructor(options: LaneOptions) {
    this.#options = options;
    this.#threads = new Succession(options, {
      brief: (thread) => thread.follow(this.#policies),
      progress: (progress) => this.#count(progress),
      narrowed: (key, rules) => {
        if (this.#answers.has(key)) this.#answers.set(key, { narrowing: rules ?? "all", dueMs: 0 });
        options.onNarrowed();
      },
      lost: () => this.#lose(),
    });
  }

  get thread(): Thread | undefined {
    return this.#threads.thread;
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
    this.#threads.brief();
  }

  look(changeMiB: number): void {
    this.#threads.look(changeMiB);
  }

  narrowing({ key }: PlannedPolicy): Narrowing {
    const { narrowing, dueMs = 0 } = this.#answers.get(key) ?? {};
    if (!this.thread || this.thread.silentMs >= this.#options.answerMs) return "all";
    return narrowing ?? (nowMs() < dueMs ? undefined : "all");
  }

  async close(): Promise<void> {
    this.#empty(this.#policies);
    this.#policies = [];
    await this.thread?.retire();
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

  #lose(): string[] {
    for (const { key } of this.#policies) this.#answers.set(key, { narrowing: "all", dueMs: 0 });
    this.#empty(this.#policies);
    return this.#policies.map(({ name }) => name);
  }
}
