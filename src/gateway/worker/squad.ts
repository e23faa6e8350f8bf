// A library of CEL policies does not fit the processor's nearest caches, so each review finds each policy cold. Under a
// backlog a worker takes several reviews through them abreast, one policy at a time, which saves a quarter of its time.
import type { Walk } from "../../admission/chain.ts";
import { nowMs } from "../../base/clock.ts";
import type { Job } from "./job.ts";
import type { Ruling } from "./outbox.ts";

const MAX_MEMBERS = 12;
/** All are answered together, so a squad is no larger than can end in about this time. */
const SQUAD_MS = 2.5;

/** A review that has come as far as its CEL policies. */
export class Marcher {
  constructor(
    readonly job: Job,
    readonly walk: Walk,
    /** Runs whatever is left. Never throws or rejects. */
    readonly finish: () => Ruling | Promise<Ruling>,
  ) {}
}

export class Squad {
  #members: Marcher[] = [];
  #room = 2;

  /** `onRuling` hears whether the others are taking so long that this one should leave without them. */
  constructor(private readonly onRuling: (job: Job, ruling: Ruling | Promise<Ruling>, isLate: boolean) => void) {}

  get size(): number {
    return this.#members.length;
  }

  /** `share`: how many more this worker may take without leaving another idle. */
  add(member: Marcher, share: number): void {
    if (this.#members.push(member) >= this.#room || share < 1) this.march();
  }

  /** Call it before the thread turns to its event loop. */
  march(): void {
    const members = this.#members;
    if (members.length === 0) return;
    this.#members = [];
    const startedMs = nowMs();
    const lateMs = startedMs + 2 * SQUAD_MS;
    for (let now = startedMs, isMoving = members.length > 1; isMoving;) {
      isMoving = false;
      for (const { walk } of members) {
        if (now > lateMs || !walk.isAtCel) continue;
        now = walk.stepFrom(now);
        isMoving = true;
      }
    }
    for (const { job, finish } of members) this.onRuling(job, finish(), nowMs() > lateMs);
    this.#room = Math.min(MAX_MEMBERS, (SQUAD_MS * members.length) / (nowMs() - startedMs));
  }
}
