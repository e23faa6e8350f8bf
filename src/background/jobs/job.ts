// Sluice's own work on stored objects. A job watches the cluster by itself, as its kinds are many and never in a review's way.
import type { Logger } from "../../base/log.ts";
import type { ApiClient, ClusterSource } from "../../cluster/api.ts";
import type { Engine } from "../../engine/engine.ts";
import type { SnapshotReader } from "../../snapshot/reader.ts";
import type { Mark } from "../generating/marks.ts";
import type { Run } from "../reconciler.ts";

/** Where the Lease is. */
export interface Home {
  readonly namespace: string;
  readonly name: string;
  /** No policy is asked about it. */
  readonly ownNamespace: string | undefined;
}

export interface Site {
  readonly client: ApiClient;
  readonly source: ClusterSource;
  readonly reader: SnapshotReader;
  readonly home: Home;
  readonly log: Logger;
  /** Aborts when the Lease is lost. */
  readonly signal: AbortSignal;
  readonly onRun: (name: string, run: Pick<Run, "result" | "seconds" | "isRetry">) => void;
}

export interface Standing {
  /** A policy's, or the job's own. */
  readonly name: string;
  readonly depth: number;
  /** Why some of the work is not done. */
  readonly trouble: string | undefined;
}

export interface JobSettings {
  /** Of reports. */
  readonly maxWritesPerSecond: number;
  /** By name, since when each policy that acts on stored objects does so. */
  readonly starts: ReadonlyMap<string, Mark>;
}

export interface Job {
  follow(engine: Engine, settings: JobSettings): void;
  standings(): Standing[];
  /** Called once the site's signal has aborted. */
  close(): Promise<void>;
}

export interface Secrecy {
  /** If this is a Secret, its values are hidden too. */
  readonly note: (object: unknown) => void;
  readonly conceal: (text: string) => string;
}

/** Runs work whose texts may quote a Secret that a policy has read meanwhile. */
export type Guarding = <T>(work: (secrecy: Secrecy) => Promise<T>) => Promise<T>;
