// The reports that earlier audits left in the cluster. `kubectl apply` deletes nothing, so each must be written anew.
import type { ClusterSource } from "../../cluster/api.ts";
import { isApiError } from "../../kube/api-error.ts";
import { objectsAt } from "../../kube/defaults/fields.ts";
import { qualifiedName } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import { REPORT_LABELS, REPORT_VERSION, reportNameOf, type Scope } from "../../background/reports/policy-report.ts";

export const reportKeyOf = (scope: Scope) => qualifiedName(reportNameOf(scope), scope.namespace);

/** Those that hold results, by key. `undefined` where there is no telling. */
export async function standingReports(source: ClusterSource, namespace?: string) {
  if (!source.live) return undefined;
  const scopes = new Map<string, Scope>();
  try {
    for (const kind of namespace ? ["PolicyReport"] : ["PolicyReport", "ClusterPolicyReport"]) {
      const reports = { apiVersion: REPORT_VERSION, kind, resource: pluralOf(kind) };
      for await (const page of source.pages(reports, { namespace, labels: REPORT_LABELS })) {
        for (const report of page.filter((it) => objectsAt(it, "results").length > 0)) {
          const scope = report.scope as Scope | undefined;
          if (scope && reportNameOf(scope) === report.metadata.name) scopes.set(reportKeyOf(scope), scope);
        }
      }
    }
  } catch (error) {
    if (isApiError(error)) return undefined;
    throw error;
  }
  return scopes;
}
