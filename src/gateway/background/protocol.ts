// What the front and a background thread tell each other.
import type { MessagePort } from "node:worker_threads";
import type { Home, JobSettings } from "../../background/jobs/job.ts";
import type { Run } from "../../background/reconciler.ts";
import type { LogLevel } from "../../base/log.ts";
import type { Plan, PlannedPolicy } from "../../plan/plan.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";

/** A thread shows this often that it is alive, and the front looks as often. Slowly, while no user's code runs on any. */
export const [BEAT_MS, SLOW_BEAT_MS] = [250, 2000];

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
  /** One shared word: the time between them. */
  readonly beatMs: Int32Array;
  /** One shared word, so that a reload changes it for every thread. */
  readonly heapMiB: Int32Array;
  readonly logLevel: LogLevel;
}

/** One of Sluice's own jobs, by one plan. */
export interface Assignment {
  readonly job: "reports" | "generating";
  readonly plan: Plan;
  readonly settings: JobSettings;
  readonly home: Home;
  readonly kubeconfig: string | undefined;
}

export interface ThreadCalls {
  /** A thread has one job for life, until it is told to follow no policies. */
  work(assignment: Assignment): Promise<void>;
  /** From now on the thread works for these policies alone. */
  follow(policies: readonly PlannedPolicy[]): Promise<void>;
}

export interface Progress {
  readonly plugin: string;
  readonly depth: number;
  /** Of a job: why some of its work is not done. */
  readonly trouble?: string;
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
