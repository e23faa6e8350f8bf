import { policySpec } from "../code.ts";
import type { Declaration } from "../declaration.ts";
import type { CelPolicy } from "../documents/gather.ts";
import type { PolicySpec } from "../spec.ts";
import type { Fault } from "./compile.ts";
import { listingFor, namesPolicy, type ObjectSettings } from "./settings.ts";

/** An object that can run, before the config has had its say. */
export interface ObjectPolicy extends CelPolicy {
  readonly declaration: Declaration;
  readonly tenant: string | undefined;
  readonly birth: PolicySpec["birth"];
  readonly edition: { readonly stamp: string; readonly turn: number };
}

/** What has come of one object. With both a policy and a fault, an earlier version or a stand-in runs. */
export interface Finding {
  readonly kind: string;
  /** Its kind and name, for people. */
  readonly title: string;
  readonly uid: string | undefined;
  readonly generation: number | undefined;
  readonly policy?: ObjectPolicy;
  readonly fault?: Fault;
}

/** `undefined` if the config disables it. */
export function specOfObject(policy: ObjectPolicy, settings: ObjectSettings): PolicySpec | undefined {
  const { name, place, source, tenant, edition, birth } = policy;
  const listed = listingFor(settings.listings, name);
  if (listed?.enabled === false) return undefined;
  const { mode = settings.mode, modes, workloads = "off", webhook = {} } = listed ?? {};
  const exemptions = settings.exemptions.filter(({ plugins }) => plugins?.some((it) => namesPolicy(it, name)) ?? true);
  const spec = policySpec({ name, place, source, config: undefined, mode, modes, workloads, exemptions, webhook });
  return { ...spec, isClusterObject: true, tenant, edition, birth };
}
