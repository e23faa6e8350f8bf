import type { SourceFlags } from "../services/open-source.ts";

export interface Address {
  readonly host: string | undefined;
  readonly port: number;
}

export interface ObjectName {
  readonly namespace: string;
  readonly name: string;
}

export interface ServeFlags extends SourceFlags {
  readonly config: string;
  readonly listen: Address;
  readonly metricsListen: Address;
  readonly workers: number;
  readonly certDir?: string;
  readonly certSecret?: ObjectName;
  readonly clientCa?: string;
  readonly registerUrl?: string;
  readonly registerService?: ObjectName & { port: number };
  readonly namespace?: string;
}

/** Sluice's own, as far as the flags tell. */
export const namespaceIn = ({ namespace, registerService, certSecret }: ServeFlags) =>
  namespace ?? registerService?.namespace ?? certSecret?.namespace;
