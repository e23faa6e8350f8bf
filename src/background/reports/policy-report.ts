// An object's findings, and the PolicyReport that tells them.
import { createHash } from "node:crypto";
import type { KindRef } from "../../kube/objects.ts";
import { groupKind, pluralOf } from "../../kube/state-kinds.ts";
import { REPORT_GROUP } from "../../policies/kyverno/names.ts";

export const REPORT_VERSION = `${REPORT_GROUP}/v1alpha2`;
export const REPORT_LABELS = { "app.kubernetes.io/managed-by": "sluice" };

export const REPORT_KINDS: readonly KindRef[] = ["ClusterPolicyReport", "PolicyReport"].map((kind) => ({
  apiVersion: REPORT_VERSION,
  kind,
  resource: pluralOf(kind),
}));

/** A PolicyReport's results, the gravest first. */
export const RESULTS = ["error", "fail", "warn", "pass", "skip"] as const;

export type Result = (typeof RESULTS)[number];

export interface Finding {
  /** `sluice` where no one plugin is the source. */
  readonly plugin: string;
  readonly result: Result;
  readonly message?: string;
  readonly category?: string;
  readonly severity?: string;
  readonly scored?: boolean;
  readonly properties?: Readonly<Record<string, string>>;
}

export type Summary = Record<Result, number>;

export const emptySummary = (): Summary => ({ pass: 0, fail: 0, warn: 0, error: 0, skip: 0 });

/** The object that a report is about. */
export interface Scope {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
  readonly uid?: string;
}

export function reportNameOf(scope: Scope): string {
  const id = createHash("sha256")
    .update(`${groupKind(scope)}/${scope.name}`)
    .digest("hex");
  return `sluice-${id.slice(0, 24)}`;
}

/** One report for each object keeps each far below etcd's limit, and lets the next audit replace it. */
export function policyReportOf(scope: Scope, findings: readonly Finding[]) {
  const { apiVersion, kind, namespace, name, uid } = scope;
  const summary = emptySummary();
  for (const { result } of findings) summary[result]++;
  return {
    apiVersion: REPORT_VERSION,
    kind: namespace ? "PolicyReport" : "ClusterPolicyReport",
    metadata: {
      name: reportNameOf(scope),
      namespace,
      labels: REPORT_LABELS,
      // The report goes when its object does.
      ownerReferences: uid && [{ apiVersion, kind, name, uid }],
    },
    scope: { apiVersion, kind, namespace, name, uid },
    summary,
    results: findings.map(({ plugin, ...finding }) => ({ source: "sluice", policy: plugin, ...finding })),
  };
}
