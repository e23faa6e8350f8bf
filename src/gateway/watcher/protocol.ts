// What the front, the watcher and the indexers tell each other.
import type { MessagePort } from "node:worker_threads";
import type { LogLevel } from "../../base/log.ts";
import type { PolicyCode } from "../../plan/spec.ts";
import type { SnapshotReport, SnapshotSettings } from "../../services/mirror.ts";
import type { SourceFlags } from "../../services/open-source.ts";
import type { Keys } from "../../snapshot/index-writer.ts";
import type { SnapshotMemory } from "../../snapshot/memory.ts";
import type { KindNeed } from "../../snapshot/needs.ts";

/** The watcher reports at least this often, which also shows that it is alive. */
export const REPORT_MS = 2500;

export interface WatcherSetup {
  readonly source: SourceFlags;
  readonly memory: SnapshotMemory;
  readonly maxStaleSeconds: number;
  readonly logLevel: LogLevel;
  readonly front: MessagePort;
}

export interface Holding extends SnapshotSettings {
  readonly needs: readonly KindNeed[];
  /** The policies that declare indexes. */
  readonly indexing: readonly PolicyCode[];
  /** For the threads that run users' index functions. */
  readonly heapMiB: number;
}

export interface WatcherCalls {
  /** Rejects if the state or the kubeconfig cannot be read. */
  opened(): Promise<void>;
  hold(holding: Holding): Promise<void>;
  /** Resolves, once none of the needs is still on its way, to why some cannot be met. */
  settled(needs: readonly KindNeed[]): Promise<string[]>;
  /** Serves `ClusterCalls` on the port. */
  serve(port: MessagePort): void;
}

export interface FrontCalls {
  report(snapshot: SnapshotReport, faults: string[]): void;
}

export interface IndexerSetup {
  readonly code: PolicyCode;
  /** One shared word: how many objects of the current call have been keyed. */
  readonly progress: Int32Array;
  readonly watcher: MessagePort;
}

export interface IndexerCalls {
  loaded(): Promise<void>;
  /** Rejects if the thread then holds more than `heapMiB`. */
  keysOf(id: string, jsons: readonly string[], heapMiB: number): Promise<Keys[]>;
}
