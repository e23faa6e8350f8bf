// A policy's reads of the cluster: from the snapshot where that holds the answer, and otherwise live.
import { CelError, spend } from "../../cel/index.ts";
import { isObject, own, stringifyJson, type JsonObject } from "../../kube/json.ts";
import { builtInKindOf, knownKind } from "../../kube/known-kinds.ts";
import { groupOf, qualifiedName, type ServedKind, type StoredObject, type UserInfo } from "../../kube/objects.ts";
import type { Action } from "../../kube/rbac.ts";
import { matchesSelector } from "../../kube/selectors.ts";
import type { LiveView, Read, View } from "../../sdk/reads.ts";
import type { Host } from "./host.ts";

export interface ResourceRef {
  readonly apiVersion: string;
  readonly resource: string;
}

export const API_VERSION = /^(?:[a-z\d][a-z\d.-]*\/)?[a-z\d]+$/;
/** One step of a URL's path, which can lead nowhere else. */
export const isPathStep = (text: string) => /^(?!\.\.?$)[^/%]{1,253}$/.test(text);
const REDISCOVER_SECONDS = 10;
const STEPS_TO_FIND_A_KIND = 300;
const STEPS_FOR_AN_OBJECT = 1000;

/** For a kind that is not known beforehand. It is granted no rights. */
export const ANY_KIND: Read = { apiVersion: "*", kind: "*", resource: "*", watch: false, verbs: [] };

export const aliasOf = ({ apiVersion, resource }: ResourceRef) => `${apiVersion}/${resource}`;

/** With no cluster to ask. */
export function kindAmong(
  defined: readonly ServedKind[],
  apiVersion: string,
  by: "kind" | "resource",
  name: string,
): ServedKind | undefined {
  const group = groupOf(apiVersion);
  const kind = by === "kind" ? name : (builtInKindOf(group, name) ?? "");
  const known = knownKind(group, kind);
  const found = known ? { kind, ...known } : defined.find((it) => groupOf(it.apiVersion) === group && it[by] === name);
  return found && { ...found, apiVersion };
}

/** This and the functions below may throw a `Pending`. */
export function servedKind(host: Host, apiVersion: string, by: "kind" | "resource", name: string) {
  spend(STEPS_TO_FIND_A_KIND + apiVersion.length + name.length);
  if (!API_VERSION.test(apiVersion)) return new CelError("an apiVersion must be such as v1 or example.com/v1");
  const known = kindAmong(host.reach.kinds, apiVersion, by, name);
  if (known) return known;
  const [group, { cached, discover, assumeKind }] = [groupOf(apiVersion), host.surroundings];
  if (assumeKind && by === "kind") return assumeKind(apiVersion, name);
  const served = host.ask(`kinds ${group}`, () => cached(`kinds ${group}`, REDISCOVER_SECONDS, () => discover(group)));
  if (served instanceof CelError) return served;
  return kindAmong(served, apiVersion, by, name) ?? new CelError(`the cluster serves no ${name} in ${apiVersion}`);
}

function readableKind(host: Host, { apiVersion, resource }: ResourceRef, namespace: string): ServedKind | CelError {
  if (resource.includes("/")) return new CelError("Sluice reads no subresource for a policy");
  if (namespace && !isPathStep(namespace)) return new CelError("no namespace can have such a name");
  const kind = servedKind(host, apiVersion, "resource", resource);
  if (kind instanceof CelError || kind.namespaced) return kind;
  if (host.home !== undefined)
    return new CelError(`a namespaced policy cannot read ${resource}: they are in no namespace`);
  return namespace ? new CelError(`${resource} are in no namespace, so it must be empty`) : kind;
}

/** Nothing where the snapshot lacks the kind or cannot be trusted. The API server is then asked. */
function held<T>({ surroundings }: Host, kind: ServedKind, read: (view: View) => T): T | undefined {
  const view = own(surroundings.cluster, aliasOf(kind));
  try {
    return view && read(view);
  } catch {
    return undefined;
  }
}

const live = ({ surroundings }: Host, kind: ServedKind): LiveView => (surroundings.cluster.anyKind as View).of(kind);

/** A list's items come without their type. */
const typed = (object: StoredObject, { apiVersion, kind }: ServedKind) =>
  object.kind ? object : { apiVersion, kind, ...object };

export function getResource(host: Host, ref: ResourceRef, namespace: string, name: string): StoredObject | CelError {
  const kind = readableKind(host, ref, namespace);
  if (kind instanceof CelError) return kind;
  if (!isPathStep(name)) return new CelError("no object can have such a name");
  if (kind.namespaced && !namespace) return new CelError(`a ${kind.kind} is in a namespace, and none is given`);
  const where = namespace || undefined;
  const found =
    held(host, kind, (view) => view.get(name, where)) ??
    host.ask(`get ${aliasOf(kind)} ${namespace}/${name}`, () => live(host, kind).fetch(name, where));
  if (!found) return new CelError(`there is no ${kind.kind} ${qualifiedName(name, where)}`);
  return found instanceof CelError ? found : typed(found, kind);
}

export function listResources(host: Host, ref: ResourceRef, namespace: string, labels: Record<string, string>) {
  const kind = readableKind(host, ref, namespace);
  if (kind instanceof CelError) return kind;
  const [where, selector] = [namespace || undefined, { matchLabels: labels }];
  const all = held(host, kind, (view) => view.list(where)) ?? [];
  spend(all.length * (host.home === undefined ? 1 : STEPS_FOR_AN_OBJECT));
  const selected = all.filter(({ metadata }) => matchesSelector(selector, metadata.labels));
  const key = `list ${aliasOf(kind)} ${namespace} ${stringifyJson(labels)}`;
  const items =
    selected.length > 0 ? selected : host.ask(key, () => live(host, kind).fetchList({ namespace: where, selector }));
  if (items instanceof CelError) return items;
  spend(items.length);
  return { apiVersion: kind.apiVersion, kind: `${kind.kind}List`, items: items.map((it) => typed(it, kind)) };
}

export const isAccessReview = (ref: ResourceRef) => aliasOf(ref) === "authorization.k8s.io/v1/subjectaccessreviews";

/** A review can be made up or refused later, so the one thing that it may post is a question. */
export function reviewAccess(host: Host, ref: ResourceRef, review: JsonObject): unknown {
  const { access } = host.surroundings;
  if (!isAccessReview(ref) || host.home !== undefined || !access)
    return new CelError("resource.Post can send only a SubjectAccessReview, from a cluster's policy in a review");
  const { user, groups, uid, extra, resourceAttributes, nonResourceAttributes } = isObject(review.spec)
    ? review.spec
    : {};
  const attributes = resourceAttributes ?? nonResourceAttributes;
  if (!isObject(attributes)) return new CelError("the SubjectAccessReview names no resource and no path");
  return host.ask(`access ${stringifyJson(review.spec)}`, async () => {
    const asked = access({ username: user, groups, uid, extra } as UserInfo);
    return { ...review, status: { allowed: await asked.can({ verb: "", resource: "", ...attributes } as Action) } };
  });
}
