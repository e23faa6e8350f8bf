// What a custom resource's CRD says of it.
import { isApiError } from "../../kube/api-error.ts";
import { objectsAt } from "../../kube/defaults/fields.ts";
import { isKubernetesGroup } from "../../kube/known-kinds.ts";
import type { JsonObject } from "../../kube/json.ts";
import type { Sandbox } from "../sandbox.ts";

export const CRDS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  resource: "customresourcedefinitions",
};

export interface Definition {
  readonly versions?: ReadonlyMap<
    string,
    { isServed: boolean; hasStatus: boolean; schema?: JsonObject; replicasPath?: string }
  >;
  /** Its versions differ in `apiVersion` alone. */
  readonly isRelabelled?: boolean;
  /** Why the cluster would not show it. */
  readonly unreadable?: string;
}

/** The definition is empty for a resource that has no CRD. */
export type DefinitionFinder = (which: { group: string; resource: string }) => Promise<Definition>;

function definitionOf(crd: JsonObject | undefined): Definition {
  if (!crd) return {};
  const versions = objectsAt(crd, "spec.versions").map((it) => {
    const hasStatus = objectsAt(it, "subresources.status").length > 0;
    const [schema] = objectsAt(it, "schema.openAPIV3Schema");
    const replicasPath = objectsAt(it, "subresources.scale")[0]?.specReplicasPath as string | undefined;
    return [String(it.name), { isServed: it.served !== false, hasStatus, schema, replicasPath }] as const;
  });
  return { versions: new Map(versions), isRelabelled: objectsAt(crd, "spec.conversion")[0]?.strategy !== "Webhook" };
}

function unreadable(error: unknown): Definition {
  if (isApiError(error)) return { unreadable: error.message };
  throw error;
}

export function definitionFinder(source: Sandbox): DefinitionFinder {
  const stored = new Map<string, Promise<Definition>>();
  return async ({ group, resource }) => {
    if (isKubernetesGroup(group)) return {};
    const name = `${resource}.${group}`;
    const applied = source.added(CRDS).find(({ metadata }) => metadata.name === name);
    if (applied) return definitionOf(applied);
    const found = stored.get(name) ?? source.stored(CRDS, name).then(definitionOf, unreadable);
    stored.set(name, found);
    return found;
  };
}
