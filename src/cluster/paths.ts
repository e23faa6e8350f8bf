import { ApiError } from "../kube/api-error.ts";
import { groupOf, type KindRef, versionOf } from "../kube/objects.ts";

export interface Address {
  /** Absent or empty for a cluster-scoped object, or for all namespaces. */
  namespace?: string;
  /** Absent for the collection. */
  name?: string;
}

/** No stored object has any other name. Escaping is not enough, since the server decodes `%2F` before it routes. */
export function isPathSegment(name: string): boolean {
  return !/^\.{0,2}$|[/%\p{Surrogate}]/u.test(name);
}

function segment(name: string): string {
  if (isPathSegment(name)) return `/${encodeURIComponent(name)}`;
  throw new ApiError(`${JSON.stringify(name)} cannot be a name in the Kubernetes API`, 400, "BadRequest");
}

export function groupPath(group: string): string {
  return group ? `/apis${segment(group)}` : "/api";
}

export function versionPath(apiVersion: string): string {
  return groupPath(groupOf(apiVersion)) + segment(versionOf(apiVersion));
}

/** Throws an `ApiError` with code 400 for a name that would lead to another path. */
export function resourcePath(
  kind: Pick<KindRef, "apiVersion" | "resource">,
  { namespace, name }: Address = {},
): string {
  const [resource = "", ...subresource] = kind.resource.split("/");
  const scope = namespace ? ["namespaces", namespace] : [];
  const object = name === undefined && subresource.length === 0 ? [] : [name ?? "", ...subresource];
  return versionPath(kind.apiVersion) + [...scope, resource, ...object].map(segment).join("");
}

/** Leaves out parameters that are absent or empty. */
export function withQuery(path: string, query: Record<string, string | number | boolean | undefined>): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  const text = given.map(([key, value = ""]) => `${key}=${encodeURIComponent(value)}`).join("&");
  return text ? `${path}?${text}` : path;
}
