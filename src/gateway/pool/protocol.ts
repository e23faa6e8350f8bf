// What the front and a worker say to each other.
import type { MessagePort } from "node:worker_threads";
import type { QueueMemory } from "./shared-queue.ts";

/** Slot, generation, outcome's position, status and body, for each answer: a flat list is the cheapest to clone. */
export type AnswerBatch = (number | string)[];

export const ANSWER_FIELDS = 5;

export interface LogLine {
  readonly level: "warn" | "error";
  readonly message: string;
  readonly fields: object;
}

export type WorkerMessage =
  | AnswerBatch
  | { type: "ready" }
  | { type: "log"; line: LogLine }
  /** The worker asks to be replaced. */
  | { type: "bloated" }
  /** It has been told to retire, and will claim nothing more. */
  | { type: "retired" };

export type FrontMessage = { type: "retire" };

/** The one Piscina task of a worker's life. */
export interface WorkerTask<Setup> {
  readonly id: number;
  readonly port: MessagePort;
  readonly queue: QueueMemory;
  readonly activity: SharedArrayBuffer;
  readonly maxExternalBytes: number;
  readonly setup: Setup;
}
