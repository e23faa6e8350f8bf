import type { Assignment, Progress } from "./protocol.ts";
import { Succession, type SuccessionOptions } from "./succession.ts";
import type { Thread } from "./thread.ts";

/** Between two plans that a job is sent. Each goes whole, and they may come many a second. */
const REST_MS = 1000;

/** One of Sluice's own jobs, on one thread for all of its policies. */
export class JobLane {
  /** By the name of a policy or of the job, why some of its work is not done. */
  readonly troubles = new Map<string, string>();
  readonly #threads: Succession;
  readonly #names = new Set<string>();
  #assignment: Assignment | undefined;
  #rest: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(private readonly options: SuccessionOptions) {
    this.#threads = new Succession(options, {
      brief: (thread) => thread.work(this.#assignment as Assignment),
      progress: (progress) => this.#count(progress),
      narrowed: () => undefined,
      lost: () => [`sluice:${this.#assignment?.job}`],
    });
  }

  get thread(): Thread | undefined {
    return this.#threads.thread;
  }

  follow(assignment: Assignment): void {
    if (assignment.plan === this.#assignment?.plan) return;
    this.#assignment = assignment;
    if (!this.#rest) this.#brief();
  }

  look(changeMiB: number): void {
    this.#threads.look(changeMiB);
  }

  async close(): Promise<void> {
    for (const plugin of this.#names) this.options.metrics.stands(plugin, 0, false);
    this.#isClosed = true;
    clearTimeout(this.#rest);
    await this.thread?.retire();
  }

  #brief(): void {
    const told = this.#assignment;
    this.#threads.brief();
    this.#rest = setTimeout(() => (told === this.#assignment ? (this.#rest = undefined) : this.#brief()), REST_MS);
  }

  #count(progress: Progress): void {
    const { plugin, depth, trouble } = progress;
    this.options.metrics.count(progress);
    if (this.#isClosed) return;
    this.options.metrics.stands(plugin, depth, trouble !== undefined);
    if (depth > 0 || trouble) this.#names.add(plugin);
    else this.#names.delete(plugin);
    if (trouble) this.troubles.set(plugin, trouble);
    else this.troubles.delete(plugin);
  }
}
