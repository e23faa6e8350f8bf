import { nowMs } from "../../base/clock.ts";
import { failureAnswer, overloadAnswer } from "../../admission/answers.ts";
import type { Connections } from "./connections.ts";
import type { Exchange } from "./exchange.ts";

const LOOK_MS = 100;

const TOO_SLOW = failureAnswer("invalid", 408, "the body did not arrive before the request's deadline");
const CROWDED_OUT = overloadAnswer("bodies that are still arriving are at limits.maxQueuedMiB");

/** Bounds the bodies that are still arriving, in time and in bytes. */
export class Uploads {
  readonly #connections: Connections<Exchange>;
  readonly #maxBytes: number;
  #timer: NodeJS.Timeout | undefined;
  #bytes = 0;

  constructor(connections: Connections<Exchange>, maxBytes: number) {
    this.#connections = connections;
    this.#maxBytes = maxBytes;
  }

  /** A body is on its way. */
  expect(): void {
    this.#timer ??= setTimeout(() => this.#look(), LOOK_MS).unref();
  }

  /** Past the bound the oldest are refused, so that stalled uploads cannot keep prompt ones out. */
  grow(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= this.#maxBytes) return;
    const open = this.#connections.receiving().filter(({ length }) => length > 0);
    for (const oldest of open.sort((left, right) => left.startedMs - right.startedMs)) {
      if (this.#bytes > this.#maxBytes) oldest.respond(CROWDED_OUT);
    }
  }

  shrink(bytes: number): void {
    this.#bytes -= bytes;
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  #look(): void {
    const now = nowMs();
    for (const exchange of this.#connections.receiving()) if (exchange.deadlineMs <= now) exchange.respond(TOO_SLOW);
    this.#timer = undefined;
    if (this.#connections.receiving().length > 0) this.expect();
  }
}
