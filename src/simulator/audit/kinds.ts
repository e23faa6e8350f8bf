import { ruleMatches } from "../../admission/rules.ts";
import { messageOf } from "../../base/errors.ts";
import { isApiError } from "../../kube/api-error.ts";
import { templatePathOf } from "../../kube/defaults/workloads.ts";
import { groupOf, qualifiedResource, versionOf, type ServedKind } from "../../kube/objects.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { watched } from "../loops/watchdog.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { childResourceOf } from "../server/children.ts";
import { reachesWebhooks } from "../server/ungated.ts";
import { apiVersionOf, convertedFor } from "../server/versions.ts";
import { REPORT_GROUP } from "../../policies/kyverno/names.ts";

const NARROWING_MS = 10_000;

/** What could not be read to its end, and why. */
export interface Unlisted {
  readonly group: string;
  readonly cause: string;
}

/** Under a wildcard rule an audit would report on the last one's reports, and on Events, which can own no report. */
const isRecord = (kind: ServedKind) =>
  groupOf(kind.apiVersion) === REPORT_GROUP || ["events", "events.events.k8s.io"].includes(qualifiedResource(kind));

const creationOf = (group: string, version: string, resource: string, isNamespaced = true) =>
  ({
    operation: "CREATE",
    resource: { group, version, resource },
    namespace: isNamespaced ? "any" : undefined,
  }) as AdmissionRequest;

/** Whether a rule matches something that controllers create for it. */
export function hasJudgedChildren(kind: ServedKind, rules: readonly Rule[]): boolean {
  if (!templatePathOf(kind)) return false;
  return [{ group: "", resource: "pods" }, childResourceOf(kind)].some(
    (child) => child && rules.some((rule) => ruleMatches(rule, creationOf(child.group, "v1", child.resource))),
  );
}

/** At a version that a rule names, if the server can convert to one. `undefined` if no rule is concerned. */
async function asJudged(engine: OfflineEngine, kind: ServedKind, rules: readonly Rule[]) {
  const request = creationOf(groupOf(kind.apiVersion), versionOf(kind.apiVersion), kind.resource, kind.namespaced);
  if (isRecord(kind) || !reachesWebhooks(request)) return undefined;
  if (rules.some((rule) => ruleMatches(rule, request)) || hasJudgedChildren(kind, rules)) return kind;
  const others = rules.flatMap((rule) => convertedFor(rule, request) ?? []);
  for (const other of engine.source.live ? others : []) {
    const converted = { ...kind, apiVersion: apiVersionOf(other) };
    if (
      await engine.source.count(converted).then(
        () => true,
        (error) => !isApiError(error, 404),
      )
    )
      return converted;
  }
  return others.length > 0 ? kind : undefined;
}

/** The kinds in the cluster whose creation an enabled rule matches. A failing API group counts only if a rule names it. */
export async function auditedKinds(engine: OfflineEngine) {
  const { links, source, findKind } = engine;
  const rules = await watched("a plugin's narrowRules", NARROWING_MS, () =>
    links.flatMap(({ plugin, scope, rules: declared }) => plugin.narrowRules?.(scope.cluster) ?? declared),
  );
  const unlisted: Unlisted[] = [];
  const onFailure = (group: string, error: unknown) => {
    const isNamed = rules.some(({ apiGroups }) => apiGroups.includes(group) || apiGroups.includes("*"));
    const holdsWorkloads = ["apps", "batch", "apps.openshift.io"].includes(group);
    if (isNamed || holdsWorkloads) unlisted.push({ group, cause: `the API group ${group}: ${messageOf(error)}` });
  };
  const kinds: ServedKind[] = [];
  for (const discovered of await source.discover(undefined, onFailure)) {
    const kind = await asJudged(engine, source.live ? discovered : await findKind(discovered), rules);
    if (kind) kinds.push(kind);
  }
  kinds.sort((left, right) => qualifiedResource(left).localeCompare(qualifiedResource(right)));
  return { kinds, rules, unlisted };
}
