// The kinds of a test's objects, with no cluster to ask.
import { isObject } from "../../kube/json.ts";
import { knownKind } from "../../kube/known-kinds.ts";
import { groupOf, type KubeObject, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import { groupKind, pluralOf, servedKinds } from "../../kube/state-kinds.ts";

const MAP_FIELDS = new Set(["annotations", "labels", "matchLabels", "nodeSelector", "data", "stringData"]);

/** Charts write `labels:` with nothing below it. */
function fillEmptyMaps(value: unknown): void {
  if (Array.isArray(value)) return value.forEach(fillEmptyMaps);
  if (!isObject(value)) return;
  for (const [key, child] of Object.entries(value))
    if (child === null && MAP_FIELDS.has(key)) value[key] = {};
    else fillEmptyMaps(child);
}

export class Kinds {
  readonly defined: readonly ServedKind[];

  constructor(definitions: readonly StoredObject[]) {
    this.defined = servedKinds(definitions);
  }

  /** One that is not known is taken to be namespaced. */
  of({ apiVersion = "", kind = "" }: { apiVersion?: string; kind?: string }): ServedKind {
    const defined = this.defined.find((it) => groupKind(it) === groupKind({ apiVersion, kind }));
    const { resource = pluralOf(kind), namespaced = true } = defined ?? knownKind(groupOf(apiVersion), kind) ?? {};
    return { apiVersion, kind, resource, namespaced };
  }

  /** Edits the object. It gets none of the API server's defaults but its namespace, since a test's files expect none. */
  settle(object: KubeObject): StoredObject {
    fillEmptyMaps(object);
    if (this.of(object).namespaced) object.metadata.namespace ||= "default";
    else delete object.metadata.namespace;
    return object as StoredObject;
  }
}
