import { termsOf } from "../kube/selector-cells.ts";
import type { LabelSelector } from "../kube/selectors.ts";
import type { HookSettings, Rule } from "../sdk/plugin.ts";
import type { Write } from "../sdk/reads.ts";
import type { Phase } from "../sdk/request.ts";
import type { Exemption } from "./exemptions.ts";

export const MODES = ["enforce", "warn", "audit"] as const;
export type Mode = (typeof MODES)[number];

/** A mode for the namespaces that meet all of its conditions. */
export interface NamespaceMode {
  readonly mode: Mode;
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: LabelSelector;
}

/** What routing and the chain know of anything that judges, beside its code. It is plain data. */
export interface Policy {
  readonly name: string;
  readonly mode: Mode;
  readonly modes?: readonly NamespaceMode[];
  /** What becomes of a pod policy's findings on a workload's template. Warnings, by default. */
  readonly workloads?: "warn" | "enforce" | "off";
  /** Set on what `variantsOf` derives. */
  readonly variant?: "namespaces" | "templates";
  readonly exemptions: readonly Exemption[];
  /** The config's settings, which hold for each of its rules. */
  readonly webhook: HookSettings;
  /** With those settings. */
  readonly rules: readonly Rule[];
  /** The hooks that it has. */
  readonly phases: readonly Phase[];
  readonly writes: readonly Write[];
  /** Where a failed call is ignored, and so cannot lock Sluice out, it also judges in Sluice's own namespace. */
  readonly seesOwnNamespace?: boolean;
  /** It comes from an object of the cluster, which every replica sees at about the same time. */
  readonly isClusterObject?: boolean;
  /** Of that object's generation: digits that are the same on every replica, and its turn among the changes that this one has seen. */
  readonly edition?: { readonly stamp: string; readonly turn: number };
  /** When that object was made, and its version when this replica first saw it. */
  readonly birth?: { readonly time: string; readonly resourceVersion: string };
  /** The namespace that holds that object, and the only one that it judges. */
  readonly tenant?: string;
}

export const SELECTORS = ["objectSelector", "namespaceSelector"] as const;

export function withSettings(rules: readonly Rule[], webhook: HookSettings): Rule[] {
  return rules.map((rule) => {
    const merged = { ...rule, ...webhook };
    // A CEL policy's selectors are part of what it means, so the config's can only add to them.
    for (const key of rule.sharesWebhook ? SELECTORS : [])
      if (webhook[key]) merged[key] = { matchExpressions: [...termsOf(rule[key]), ...termsOf(webhook[key])] };
    return merged;
  });
}

export function rulesOfPhase(policy: Policy, phase: Phase, rules = policy.rules): Rule[] {
  return policy.phases.includes(phase) ? rules.filter((rule) => (rule.phase ?? phase) === phase) : [];
}
