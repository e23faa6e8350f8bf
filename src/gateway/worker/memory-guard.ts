// Holds a worker to `limits.workerHeapMiB`, buffers included, and guesses whose memory it is.
import { heldBytes, liveBytes } from "../held-memory.ts";
import { NO_POLICY } from "../pool/shared-queue.ts";

const CHECK_MS = 50;
/** Measuring costs microseconds, so under load only this many calls between two checks are. */
const MEASURED_PER_CHECK = 8;

export class MemoryGuard {
  limitBytes = Infinity;
  /** By seat: what a user's policy allocated, and what it was handed and so could keep. */
  readonly #charged = new Map<number, number>();
  #measuring: { policy: number; from: number } | undefined;
  #measuresLeft = MEASURED_PER_CHECK;
  #checkedMs = 0;
  #collectAt = 0;

  constructor(private readonly onBloated: (bytes: number, suspect: number | undefined) => void) {}

  /** The thread turns to a user's policy, or to anything else. */
  turnTo(policy: number | undefined, handedBytes = 0): void {
    const measuring = this.#measuring;
    const begins = policy !== undefined && this.#measuresLeft > 0;
    if (!measuring && !begins) return;
    const used = heldBytes();
    if (measuring) {
      const charged = this.#charged.get(measuring.policy) ?? 0;
      this.#charged.set(measuring.policy, charged + Math.max(0, used - measuring.from));
    }
    this.#measuring = begins ? { policy, from: used - handedBytes } : undefined;
    if (begins) this.#measuresLeft--;
  }

  /** Cheap enough for every turn of the event loop. */
  check(nowMs: number): void {
    if (nowMs - this.#checkedMs < CHECK_MS) return;
    this.#checkedMs = nowMs;
    this.#measuresLeft = MEASURED_PER_CHECK;
    if (heldBytes() <= Math.max(this.limitBytes, this.#collectAt)) return;
    const live = liveBytes();
    this.#collectAt = live + this.limitBytes / 4;
    // A rehearsal's.
    this.#charged.delete(NO_POLICY);
    const [suspect] = [...this.#charged].sort(([, left], [, right]) => right - left)[0] ?? [];
    if (live > this.limitBytes) this.onBloated(live, suspect);
  }
}
