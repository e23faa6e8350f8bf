// A webhook's path names the newest policy object behind it. A replica answers only once it holds that, or what followed.
import { EventEmitter, once } from "node:events";
import { LRUCache } from "lru-cache";

/** By then a healthy watch has mostly brought the change. */
const PATIENCE_MS = 1000;
const LONGEST_WAIT_MS = 30_000;
/** Anybody can make a stamp up. */
const MAX_AWAITED = 1024;

export interface StampsOptions {
  /** The replica has seen it, and is yet to put it into force. */
  readonly isComing: (stamp: string) => boolean;
  /** Resolves once the replica has seen all that the cluster held when it was called, and has enacted what needs no data. */
  readonly catchUp: () => Promise<void>;
}

export class Stamps {
  readonly #held = new LRUCache<string, true>({ max: 16_384 });
  readonly #awaited = new Map<string, Promise<boolean>>();
  readonly #events = new EventEmitter();

  constructor(private readonly options: StampsOptions) {}

  add(stamp: string): void {
    this.#held.set(stamp, true);
    this.#events.emit(stamp);
  }

  holds(stamp: string): boolean | Promise<boolean> {
    if (this.#held.get(stamp)) return true;
    if (!this.#awaited.has(stamp) && this.#awaited.size < MAX_AWAITED)
      this.#awaited.set(
        stamp,
        this.#await(stamp).finally(() => this.#awaited.delete(stamp)),
      );
    return this.#awaited.get(stamp) ?? false;
  }

  async #await(stamp: string): Promise<boolean> {
    const { isComing, catchUp } = this.options;
    const arrival = (ms: number) =>
      once(this.#events, stamp, { signal: AbortSignal.timeout(ms) }).then(
        () => true,
        () => false,
      );
    // Either the watch is stuck, or the object was changed or deleted before this replica first listed it.
    const overtaken = async () => {
      if (!isComing(stamp)) await catchUp();
      if (!isComing(stamp)) this.add(stamp);
    };
    if (await arrival(PATIENCE_MS)) return true;
    const arrived = arrival(LONGEST_WAIT_MS);
    return Promise.race([arrived, overtaken().then(() => arrived)]).catch(() => false);
  }
}
