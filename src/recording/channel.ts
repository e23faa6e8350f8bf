// What workers, the recorder's thread and the front share.
import type { MessagePort } from "node:worker_threads";
import type { Answer } from "../admission/answers.ts";
import type { LogLevel } from "../base/log.ts";
import type { RecordedReview } from "./format.ts";

export const DROP_CAUSES = ["queue", "disk", "size", "error"] as const;

const COUNTS = ["reviews", "bytes", ...DROP_CAUSES] as const;

export type Count = (typeof COUNTS)[number];

/** Totals that any thread adds to, and that outlive a reload. */
export class Counts {
  readonly #cells: BigInt64Array;

  constructor(readonly buffer = new SharedArrayBuffer(8 * COUNTS.length)) {
    this.#cells = new BigInt64Array(buffer);
  }

  add(count: Count, amount = 1): void {
    Atomics.add(this.#cells, COUNTS.indexOf(count), BigInt(amount));
  }

  get(count: Count): number {
    return Number(Atomics.load(this.#cells, COUNTS.indexOf(count)));
  }
}

/** A review as a worker hands it on: nothing is parsed or removed yet. */
export interface RawReview extends Pick<RecordedReview, "phase" | "path" | "plugins" | "elsewhere"> {
  readonly timeMs: number;
  readonly body: string;
  readonly answer: Answer;
  /** The last that ran. */
  readonly plugin: string | undefined;
}

export const sizeOf = ({ body, answer }: RawReview) => body.length + answer.body.length;

/** One end of a worker's way to the recorder. */
export interface Lane {
  readonly port: MessagePort;
  /** One word: the size of the reviews that the worker has taken and the recorder has not yet dealt with. */
  readonly queued: Int32Array;
}

export interface TapSetup extends Lane {
  readonly sampleRatio: number;
  readonly maxQueuedBytes: number;
  readonly counts: SharedArrayBuffer;
}

export interface RecorderSetup {
  readonly directory: string;
  readonly maxBytes: number;
  readonly counts: SharedArrayBuffer;
  readonly logLevel: LogLevel;
}

export type ToRecorder = Lane | "close";
