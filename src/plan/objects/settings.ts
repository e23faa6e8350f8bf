// What the config says of the cluster's policy objects, which it cannot know by name beforehand.
import type { Exemption } from "../../admission/exemptions.ts";
import type { Mode, Policy } from "../../admission/policy.ts";
import type { PolicySettings } from "../../policies/family.ts";

/** Where an installation goes unless it is told otherwise. */
export const DEFAULT_NAMESPACE = "sluice";

export const GUARD = "policies.kyverno.io/guard";

/** Without `exceptionNamespaces`, exceptions count in Sluice's own. */
export type Trust = Partial<PolicySettings> & Pick<PolicySettings, "httpHosts">;

interface Listed extends Pick<Policy, "mode" | "modes" | "workloads" | "webhook"> {
  readonly name: string;
  readonly enabled: boolean;
}

export interface ObjectSettings {
  readonly trust: Trust;
  /** For those that no listing names. */
  readonly mode: Mode;
  readonly listings: readonly Listed[];
  readonly exemptions: readonly (Exemption & { readonly plugins?: readonly string[] })[];
}

/** A name that ends in `/*` stands for all below it. */
export const namesPolicy = (pattern: string, name: string) =>
  pattern === name || (pattern.endsWith("/*") && name.startsWith(pattern.slice(0, -1)));

/** The one that names it most closely. */
export function listingFor<T extends { name: string }>(listings: readonly T[], name: string): T | undefined {
  const naming = listings.filter((it) => namesPolicy(it.name, name));
  return naming.find((it) => it.name === name) ?? naming.sort((left, right) => right.name.length - left.name.length)[0];
}

export const withOwnNamespace = (trust: Trust, ownNamespace: string | undefined): PolicySettings => ({
  httpHosts: trust.httpHosts,
  exceptionNamespaces: trust.exceptionNamespaces ?? (ownNamespace === undefined ? [] : [ownNamespace]),
});
