import { ruleMatches } from "../../admission/rules.ts";
import { groupOf, qualifiedResource, versionOf, type ServedKind } from "../../kube/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { reachesWebhooks } from "../server/webhooks.ts";

/** Under a wildcard rule an audit would report on the last one's reports, and on Events, which can own no report. */
const isRecord = (kind: ServedKind) =>
  groupOf(kind.apiVersion) === "wgpolicyk8s.io" || ["events", "events.events.k8s.io"].includes(qualifiedResource(kind));

/** The kinds in the cluster whose creation an enabled rule matches, each at a version that a rule names. */
export async function auditedKinds({ links, source, findKind }: OfflineEngine): Promise<ServedKind[]> {
  const rules = links.flatMap(({ plugin, scope }) => plugin.narrowRules?.(scope.cluster) ?? plugin.rules);
  const kinds: ServedKind[] = [];
  for (const discovered of await source.discover()) {
    const kind = source.live ? discovered : await findKind(discovered);
    const group = groupOf(kind.apiVersion);
    if (isRecord(kind)) continue;
    const matchesAt = (version: string) => {
      const request = {
        operation: "CREATE",
        resource: { group, version, resource: kind.resource },
        namespace: kind.namespaced ? "any" : undefined,
      };
      return rules.some((rule) => ruleMatches(rule, request as AdmissionRequest));
    };
    // Only a server can convert an object to another version.
    const others = source.live
      ? rules.filter(({ apiGroups }) => apiGroups.includes(group)).flatMap((it) => it.apiVersions)
      : [];
    const version = [versionOf(kind.apiVersion), ...others].find(matchesAt);
    if (version && reachesWebhooks({ group, resource: kind.resource }))
      kinds.push({ ...kind, apiVersion: group ? `${group}/${version}` : version });
  }
  return kinds.sort((left, right) => qualifiedResource(left).localeCompare(qualifiedResource(right)));
}
