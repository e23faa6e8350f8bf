import type { CommonFlags } from "../flags.ts";

export interface GrowthFlags extends CommonFlags {
  readonly roundSeconds: number;
  readonly workerCounts: number[];
  readonly kilobytes: number[];
  readonly objects: number[];
  readonly clusterObjects: number;
  readonly reloadObjects: number;
  readonly roleBindings: number;
  readonly changes: number;
  readonly rate: number;
  readonly seconds: number;
  readonly churnSeconds: number;
}
