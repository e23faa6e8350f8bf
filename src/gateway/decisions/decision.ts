// One line of the decision log. It names who and what, and holds nothing of an object.
import { summaryOf, type PolicyResult } from "../../admission/result.ts";
import { isObject } from "../../kube/json.ts";
import { scrubberFor } from "../../recording/redact/review.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";

/** As the API server limits an Event's message, and a name. */
const [MAX_MESSAGE, MAX_NAME] = [1024, 253];

export interface Owner {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
}

export interface Decision {
  readonly decision: PolicyResult["outcome"] | "allowed";
  readonly policy?: string;
  readonly mode?: string;
  readonly code?: number;
  readonly message?: string;
  readonly uid: string;
  readonly user?: string;
  readonly operation?: string;
  readonly resource?: string;
  readonly namespace?: string;
  readonly name?: string;
  readonly dryRun?: boolean;
  /** The controller of a new pod. */
  readonly owner?: Owner;
}

export const isNotable = ({ outcome }: PolicyResult) =>
  outcome !== "passed" && outcome !== "changed" && outcome !== "skipped";

const cut = (text: unknown, length = MAX_NAME) => (typeof text === "string" ? text.slice(0, length) : undefined);

function ownerOf({ resource, subResource, operation, object }: AdmissionRequest): Owner | undefined {
  const references = object?.metadata?.ownerReferences;
  if (resource.resource !== "pods" || subResource || operation !== "CREATE" || !Array.isArray(references))
    return undefined;
  const found: unknown = references.find((it: unknown) => isObject(it) && it.controller === true);
  if (!isObject(found)) return undefined;
  const [apiVersion = "", kind = "", name = "", uid = ""] = ["apiVersion", "kind", "name", "uid"].map((key) =>
    cut(found[key]),
  );
  return { apiVersion, kind, name, uid };
}

export function subjectOf(request: AdmissionRequest): Omit<Decision, "decision"> {
  const { resource, subResource, object } = request;
  const { name, generateName } = object?.metadata ?? {};
  return {
    uid: cut(request.uid) ?? "",
    user: cut(request.userInfo.username),
    operation: request.operation,
    resource: cut(
      `${resource.resource}${resource.group && `.${resource.group}`}${subResource ? `/${subResource}` : ""}`,
    ),
    namespace: cut(request.namespace),
    name: cut(request.name || name || generateName),
    dryRun: request.dryRun || undefined,
    owner: ownerOf(request),
  };
}

export function decisionsOf(request: AdmissionRequest, results: readonly PolicyResult[]): Decision[] {
  const subject = subjectOf(request);
  const scrub = scrubberFor(request, 4 * MAX_MESSAGE);
  return results.map((result) => ({
    decision: result.outcome,
    policy: result.policy.name,
    mode: result.policy.mode,
    code: result.code,
    // What a hook threw may quote anything that it read, so only the requester gets it.
    message: result.fault === "error" ? "it failed" : cut(scrub(summaryOf(result)), MAX_MESSAGE),
    ...subject,
  }));
}
