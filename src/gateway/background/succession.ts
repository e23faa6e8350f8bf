import { nowMs } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import type { BackgroundMetrics } from "./metrics.ts";
import type { Fault } from "./protocol.ts";
import { Thread, type ThreadListener, type ThreadOptions } from "./thread.ts";

const FIRST_RESTART_MS = 500;
const LAST_RESTART_MS = 60_000;
/** A thread that has lasted this long starts its backoff anew. */
const HEALTHY_MS = 10 * 60_000;

export interface SuccessionOptions extends ThreadOptions {
  readonly log: Logger;
  readonly metrics: BackgroundMetrics;
  /** A thread is being ended for its memory. */
  readonly onBloated: () => void;
}

export interface Employer extends Omit<ThreadListener, "fault"> {
  /** Tells a thread its work, anew or for the first time. */
  brief(thread: Thread): void;
  /** The thread has ended for a fault. Returns the names that it worked for. */
  lost(): readonly string[];
}

/** One thread after another for the same work. */
export class Succession {
  thread: Thread | undefined;
  #startedMs = 0;
  #startAtMs = 0;
  #restartMs = FIRST_RESTART_MS;

  constructor(
    private readonly options: SuccessionOptions,
    private readonly employer: Employer,
  ) {}

  brief(): void {
    if (this.thread) this.employer.brief(this.thread);
    else this.#startIfDue();
  }

  look(changeMiB: number): void {
    if (this.thread) this.thread.look(changeMiB);
    else this.#startIfDue();
  }

  #startIfDue(): void {
    if (nowMs() < this.#startAtMs) return;
    this.#startedMs = nowMs();
    try {
      this.thread = new Thread(this.options, { ...this.employer, fault: (fault, detail) => this.#lose(fault, detail) });
      this.employer.brief(this.thread);
    } catch (error) {
      this.#lose("exit", messageOf(error));
    }
  }

  #lose(cause: Fault, detail: string | undefined): void {
    const { log, metrics, onBloated } = this.options;
    if (nowMs() - this.#startedMs > HEALTHY_MS) this.#restartMs = FIRST_RESTART_MS;
    for (const plugin of this.employer.lost()) {
      const restartSeconds = this.#restartMs / 1000;
      log.error(
        { plugin, cause, detail, restartSeconds },
        "a plugin's background thread has ended, and will be replaced",
      );
      metrics.replaced(plugin, cause);
    }
    if (cause === "memory") onBloated();
    this.thread = undefined;
    this.#startAtMs = nowMs() + this.#restartMs;
    this.#restartMs = Math.min(2 * this.#restartMs, LAST_RESTART_MS);
  }
}
