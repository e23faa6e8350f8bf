// What the front and a background thread tell each other.
import type { MessagePort } from "node:worker_threads";
import type { Run } from "../../background/reconciler.ts";
import type { LogLevel } from "../../base/log.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";

/** A thread shows this often that it is alive, and the front looks as often. */
export const BEAT_MS = 100;

export const FAULTS = ["stuck", "memory", "exit"] as const;

export type Fault = (typeof FAULTS)[number];

export interface BackgroundSetup {
  readonly snapshot: SnapshotMemory;
  readonly readerId: number;
  /** Serves `ClusterCalls`. */
  readonly cluster: MessagePort;
  readonly front: MessagePort;
  /** One shared word, which counts the beats. */
  readonly beats: Int32Array;
  /** One shared word, so that a reload changes it for every thread. */
  readonly heapMiB: Int32Array;
  readonly logLevel: LogLevel;
}

export interface ThreadCalls {
  /** From now on the thread works for these policies alone. */
  follow(policies: readonly PlannedPolicy[]): Promise<void>;
}

export interface Progress {
  readonly plugin: string;
  readonly depth: number;
  /** Since the last report. */
  readonly runs: readonly Pick<Run, "result" | "seconds" | "isRetry">[];
}

export interface FrontCalls {
  progress(progress: Progress): void;
  /** By the policy's key. `undefined` if `narrowRules` failed. */
  narrowed(key: string, rules: readonly Rule[] | undefined): void;
  /** It holds more than `heapMiB`. */
  bloated(): void;
}
