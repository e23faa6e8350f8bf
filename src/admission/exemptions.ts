import { matchesSelector, type LabelSelector } from "../kube/selectors.ts";
import { namespaces } from "../sdk/common-reads.ts";
import type { Context } from "../sdk/context.ts";
import { wrapHooks, type Decorator } from "../sdk/decorator.ts";
import { auditKey } from "./mode.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { ReviewContext } from "./review-context.ts";

/** It applies to a request that meets every condition that it has. */
export interface Exemption {
  readonly reason: string;
  /** Milliseconds since the epoch. */
  readonly expires?: number;
  readonly namespaces?: readonly string[];
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  readonly users?: readonly string[];
  readonly groups?: readonly string[];
}

/** An alias that no plugin would choose for a read of its own. */
const NAMESPACES = "sluice/exempt-namespaces";

function applies(exemption: Exemption, request: AdmissionRequest, { cluster }: Context): boolean {
  const { expires = Infinity, namespaceSelector, objectSelector, users, groups } = exemption;
  const { namespace = "", userInfo } = request;
  // With nothing to read labels from, no selector matches, not even one that asks for a label's absence.
  const selects = (selector: LabelSelector, { metadata }: Partial<NonNullable<AdmissionRequest["object"]>> = {}) =>
    metadata != null && matchesSelector(selector, metadata.labels);
  return (
    (exemption.namespaces?.includes(namespace) ?? true) &&
    (users?.includes(userInfo.username ?? "") ?? true) &&
    (groups?.some((group) => userInfo.groups?.includes(group)) ?? true) &&
    (!objectSelector || selects(objectSelector, request.object ?? request.oldObject ?? undefined)) &&
    (!namespaceSelector || selects(namespaceSelector, cluster[NAMESPACES]?.get(namespace))) &&
    Date.now() < expires
  );
}

/** Skips the plugin for an exempt request, and gives the reason in the audit annotations. */
export function exempting(exemptions: readonly Exemption[]): Decorator {
  if (exemptions.length === 0) return (plugin) => plugin;
  const readsNamespaces = exemptions.some(({ namespaceSelector }) => namespaceSelector);
  return (plugin, name) => ({
    ...wrapHooks(plugin, (hook) => (request, context) => {
      const exemption = exemptions.find((candidate) => applies(candidate, request, context));
      if (!exemption) return hook(request, context);
      (context as ReviewContext).overruled = "exempted";
      context.audit(auditKey("exempt", name), exemption.reason);
    }),
    reads: readsNamespaces ? { ...plugin.reads, [NAMESPACES]: namespaces } : plugin.reads,
  });
}
