// What the front and the thread that follows the cluster's policy objects say to each other.
import type { MessagePort } from "node:worker_threads";
import type { LogLevel } from "../../base/log.ts";
import type { PolicySettings } from "../../policies/family.ts";
import type { Changes } from "../../plan/objects/shelf.ts";
import type { SourceFlags } from "../../services/open-source.ts";

export const REPORT_MS = 1000;

export interface ObjectsSetup {
  readonly source: SourceFlags;
  readonly trust: PolicySettings;
  readonly maxStaleSeconds: number;
  readonly logLevel: LogLevel;
  readonly front: MessagePort;
}

export interface Batch extends Changes {
  /** Of each generation that these changes cover, also those that never ran. By the object's title. */
  readonly stamps: readonly (readonly [title: string, stamp: string])[];
}

/** What an object's status should say. */
export interface Standing {
  /** `Ready`, or why it is not. */
  readonly reason: string;
  readonly message: string;
  readonly generation: number | undefined;
  /** Some version of it is. */
  readonly isInForce: boolean;
}

export interface ObjectsCalls {
  entrust(trust: PolicySettings): void;
  /** Lists every kind anew, and resolves once the front has been told what came of that. */
  catchUp(): Promise<void>;
  /** By title. Without a standing, the object's status is left alone. */
  show(standings: Map<string, Standing | undefined>): void;
}

export interface FrontCalls {
  /** The first has all that the cluster holds. */
  changed(batch: Batch): void;
  /** Why the objects are not known, or may be out of date. */
  report(faults: string[]): void;
}
