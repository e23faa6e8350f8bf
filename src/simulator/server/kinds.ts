import { groupKind, pluralOf, servedKinds } from "../../kube/state-kinds.ts";
import { groupOf, versionOf, type ServedKind } from "../../kube/objects.ts";
import type { PlannedPolicy } from "../../plan/plan.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { Sandbox } from "../sandbox.ts";
import { isMistyped, knownKind } from "../../kube/known-kinds.ts";
import { CRDS } from "./definitions.ts";

export interface TypeMeta {
  readonly apiVersion: string;
  readonly kind: string;
}

/** Gives a kind's resource and scope. */
export type KindFinder = (type: TypeMeta) => Promise<ServedKind>;

/** With no CRD to go by, what the plugins declare is the best evidence. Most custom resources are namespaced. */
function guess(type: TypeMeta, policies: readonly PlannedPolicy[]): Omit<ServedKind, keyof TypeMeta> {
  const reads = policies.flatMap((policy) => policy.reads);
  const resource = reads.find((read) => groupKind(read) === groupKind(type))?.resource ?? pluralOf(type.kind);
  const isClusterScoped = policies
    .flatMap(({ rules }) => rules)
    .some(
      (it) =>
        it.scope === "Cluster" && it.apiGroups.includes(groupOf(type.apiVersion)) && it.resources.includes(resource),
    );
  return { resource, namespaced: !isClusterScoped };
}

export function kindFinder(source: Sandbox, policies: readonly PlannedPolicy[]): KindFinder {
  const discovered = new Map<string, Promise<ServedKind[]>>();
  return async ({ apiVersion, kind }) => {
    const type = { apiVersion, kind };
    const group = groupOf(apiVersion);
    const isIt = (candidate: ServedKind) => groupKind(candidate) === groupKind(type);
    if (!discovered.has(group)) discovered.set(group, source.discover(group));
    const served = (await discovered.get(group))?.find(isIt) ?? servedKinds(source.added(CRDS)).find(isIt);
    // Without a CRD a state only infers a kind's scope from its objects, which may leave their namespace out.
    const found = source.live ? served : (knownKind(group, kind) ?? served ?? guess(type, policies));
    if (!found || (!served && isMistyped(group, versionOf(apiVersion), kind)))
      throw new ManifestFault(["kind"], `the cluster has no kind ${kind} in ${apiVersion}`);
    return { ...found, ...type };
  };
}
