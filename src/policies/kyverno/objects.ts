import { isObject } from "../../kube/json.ts";
import { groupOf, versionOf, type KindRef, type StoredObject } from "../../kube/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { isPathStep } from "./resources.ts";

/** The request that would do this to the object, by a user with no name. */
export function requestFor(
  object: StoredObject,
  { apiVersion, kind, resource }: KindRef,
  operation: "CREATE" | "UPDATE" | "DELETE",
): AdmissionRequest {
  const [group, version] = [groupOf(apiVersion), versionOf(apiVersion)];
  return {
    uid: "",
    kind: { group, version, kind },
    resource: { group, version, resource },
    name: object.metadata.name,
    namespace: object.metadata.namespace,
    operation,
    userInfo: {},
    object: operation === "DELETE" ? null : object,
    oldObject: operation === "CREATE" ? null : object,
  };
}

/** The object that an expression gave, or the items of its list. Throws for anything else. */
export function itemsOf(json: unknown): StoredObject[] {
  if (Array.isArray(json)) return json.flatMap(itemsOf);
  if (!isObject(json)) throw new Error("it gives a value that is no object");
  if (Array.isArray(json.items)) return itemsOf(json.items);
  const { apiVersion, kind, metadata } = json;
  if (typeof apiVersion !== "string" || typeof kind !== "string")
    throw new Error("it gives an object with no apiVersion or no kind");
  if (!isObject(metadata) || typeof metadata.name !== "string" || !isPathStep(metadata.name))
    throw new Error(`it gives a ${kind} with no valid metadata.name`);
  return [json as StoredObject];
}
