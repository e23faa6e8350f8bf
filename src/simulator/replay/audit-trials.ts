// Rebuilds admission requests, and Sluice's verdicts on them, from an audit log.
import { LRUCache } from "lru-cache";
import type { AdmissionRequest, Operation } from "../../sdk/request.ts";
import type { Verdict } from "../../admission/verdict.ts";
import { isObject, parseJson, stringifyJson } from "../../kube/json.ts";
import { groupOf, versionOf, type KubeObject } from "../../kube/objects.ts";
import type { AuditEvent } from "../../recording/audit-event.ts";
import type { Doubt, Trial } from "./trial.ts";

const REMEMBERED_BYTES = 32 * 2 ** 20;

const OPERATIONS = new Map<string, Operation>([
  ["create", "CREATE"],
  ["update", "UPDATE"],
  ["patch", "UPDATE"],
  ["delete", "DELETE"],
  ["deletecollection", "DELETE"],
]);
const CONNECTS = /^(?:pods\/(?:exec|attach|portforward|proxy)|(?:nodes|services)\/proxy)$/;
const OUR_REFUSAL = /admission webhook "[^"]*\.sluice\.internal" denied the request:? ?([^]*)/;

const objectOf = (body: unknown) =>
  isObject(body) && isObject(body.metadata) && body.kind !== "Status" && !Array.isArray(body.items)
    ? (body as KubeObject)
    : undefined;

function outcomeOf(event: AuditEvent): Verdict | Doubt {
  const { code = 200, message = "" } = event.responseStatus ?? {};
  if (code < 400) return { allowed: true, patch: event.patch };
  const refusal = OUR_REFUSAL.exec(message)?.[1];
  if (code >= 500 && message.includes(".sluice.internal")) return "recorded-fault";
  if (refusal !== undefined) return { allowed: false, refusal: { code, message: refusal } };
  const isForbidden = event.annotations?.["authorization.k8s.io/decision"] === "forbid";
  return isForbidden || code === 401 || code === 429 ? "before-admission" : "failed-elsewhere";
}

export class AuditTrials {
  /** Each object as the log last showed it, which is the old object of its next write. */
  readonly #stored = new LRUCache<string, string>({
    maxSize: REMEMBERED_BYTES,
    sizeCalculation: (text, key) => text.length + key.length,
  });

  /** `undefined` for a read, and for a request's earlier stages. Events must come in their order. */
  trialOf(event: AuditEvent, place: string): Trial | undefined {
    const { apiGroup: group = "", apiVersion: version, resource, subresource, namespace } = event.objectRef ?? {};
    const asked = group === "" && CONNECTS.test(`${resource}/${subresource}`) ? "CONNECT" : OPERATIONS.get(event.verb);
    if (event.stage !== "ResponseComplete" || !asked || !resource || !version) return undefined;

    const [sent, answered] = [objectOf(event.requestObject), objectOf(event.responseObject)];
    const name = event.objectRef?.name ?? answered?.metadata.name;
    const dryRun = /[?&]dryRun=All\b/.test(event.requestURI) || Boolean((event.requestObject as KubeObject)?.dryRun);
    const outcome = outcomeOf(event);
    const isNamespace = group === "" && resource === "namespaces";
    const key = JSON.stringify([group, resource, isNamespace ? "" : namespace, name]);
    const known = this.#recall(key, event.verb === "update" ? sent : undefined, version);
    const isApply = event.verb === "patch" && sent?.kind !== undefined && /[?&]fieldManager=/.test(event.requestURI);
    // An apply or a PUT may create. A refused apply does not tell, but the log may know its object.
    const isCreated = asked === "UPDATE" && event.responseStatus?.code === 201;
    const mayBeNew = isApply && !known && !subresource && typeof outcome !== "string" && !outcome.allowed;
    const operation = isCreated || mayBeNew ? "CREATE" : asked;
    const isPatch = event.verb === "patch" && !(isApply && operation === "CREATE");
    if (typeof outcome !== "string" && outcome.allowed && !dryRun && operation !== "CONNECT") {
      const isWhole = answered && operation !== "DELETE" && (subresource ?? "status") === "status";
      if (isWhole) this.#stored.set(key, stringifyJson(answered));
      else this.#stored.delete(key);
    }

    const object = operation === "DELETE" ? null : isPatch ? answered : sent;
    const old = operation === "CREATE" ? null : operation === "DELETE" ? (known ?? answered) : known;
    const oldObject = old !== undefined && (!object || old?.kind === object.kind) ? old : undefined;
    const { apiVersion = "", kind = "" } = object ?? oldObject ?? {};
    const request: AdmissionRequest = {
      uid: event.auditID,
      kind: { group: groupOf(apiVersion), version: versionOf(apiVersion), kind },
      resource: { group, version, resource },
      subResource: subresource,
      name,
      namespace: isNamespace ? name : namespace,
      operation,
      userInfo: event.impersonatedUser ?? event.user,
      object: object ? { ...object, metadata: { ...object.metadata, ...(!isNamespace && { namespace }) } } : null,
      // With no better guess, rules on the new object alone can still be tried.
      oldObject: operation === "CREATE" ? null : (oldObject ?? object ?? null),
      dryRun,
    };
    const trial = { place, time: event.requestReceivedTimestamp, request };
    if (typeof outcome === "string") return { ...trial, doubt: outcome };
    // The result of a patch has been through the mutators already.
    if (isPatch) return { ...trial, doubt: "patch-request", was: object ? { ...outcome, patch: [] } : undefined };
    if (mayBeNew) return { ...trial, doubt: "patch-request", was: outcome };
    if (object === undefined) return { ...trial, doubt: "no-body" };
    if (operation === "CREATE" || oldObject) return { ...trial, was: outcome };
    return { ...trial, doubt: "no-old-object", was: object ? outcome : undefined };
  }

  /** An update names the version that it replaces, which shows whether the log has missed a write. */
  #recall(key: string, update: KubeObject | undefined, version: string): KubeObject | undefined {
    const text = this.#stored.get(key);
    const stored = text === undefined ? undefined : (parseJson(text) as KubeObject);
    const { resourceVersion = stored?.metadata.resourceVersion } = update?.metadata ?? {};
    const isCurrent = stored?.metadata.resourceVersion === resourceVersion;
    return isCurrent && versionOf(stored?.apiVersion ?? "") === version ? stored : undefined;
  }
}
