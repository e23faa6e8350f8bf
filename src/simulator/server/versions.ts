// A rule that names one version of a resource also gets the others, converted.
import { ruleMatches } from "../../admission/rules.ts";
import { ONE_VERSION_GROUPS } from "../../admission/versions.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { Definition } from "./definitions.ts";

type Resource = AdmissionRequest["resource"];

const EVENT_GROUPS = ["", "events.k8s.io"];

export const apiVersionOf = ({ group, version }: Resource) => (group ? `${group}/${version}` : version);

/** With no CRD to go by, each version that the rule names may be served. */
function equivalents({ group, resource }: Resource, rule: Rule, { versions }: Definition): Resource[] {
  if (resource === "events" && EVENT_GROUPS.includes(group))
    return EVENT_GROUPS.map((other) => ({ group: other, version: "v1", resource }));
  if (ONE_VERSION_GROUPS.has(group)) return [];
  const names = group === "autoscaling" ? ["v1", "v2"] : versions ? [...versions.keys()] : rule.apiVersions;
  return names.map((version) => ({ group, version, resource }));
}

/** The version in which a rule would get a request that it does not match as it is. */
export function convertedFor(rule: Rule, request: AdmissionRequest, definition: Definition = {}): Resource | undefined {
  if (rule.matchPolicy === "Exact" || ruleMatches(rule, request)) return undefined;
  return equivalents(request.resource, rule, definition).find((resource) =>
    ruleMatches(rule, { ...request, resource }),
  );
}

/** A subresource such as `scale` has a kind of its own, which no conversion touches. */
export function relabelled(request: AdmissionRequest, resource: Resource): AdmissionRequest {
  if (request.kind?.group !== request.resource.group) return { ...request, resource };
  const relabel = (object: KubeObject | null) => object && { ...object, apiVersion: apiVersionOf(resource) };
  const kind = { ...request.kind, group: resource.group, version: resource.version };
  return { ...request, resource, kind, object: relabel(request.object), oldObject: relabel(request.oldObject) };
}
