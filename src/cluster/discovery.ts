import { isApiError } from "../kube/api-error.ts";
import type { ServedResource } from "../kube/built-in-resources.ts";
import { versionOf, type ServedKind } from "../kube/objects.ts";
import type { ApiClient } from "./api.ts";
import { ifPresent } from "./if-present.ts";
import { groupPath, isPathSegment, versionPath } from "./paths.ts";

interface ApiGroup {
  name: string;
  /** In order of preference. */
  versions: { groupVersion: string }[];
}

interface ResourceList {
  resources?: { name: string; kind: string; namespaced: boolean; verbs?: string[] }[] | null;
}

const CORE_GROUP: ApiGroup = { name: "", versions: [{ groupVersion: "v1" }] };

/** Every version is asked, since a kind need not be served at its group's preferred one. With `verb`, only kinds that have it. */
async function kindsOf(client: ApiClient, { versions }: ApiGroup, verb?: string): Promise<ServedKind[]> {
  const kinds = new Map<string, ServedKind>();
  for (const { groupVersion: apiVersion } of versions) {
    const list = await ifPresent(client.call<ResourceList>("GET", versionPath(apiVersion)));
    for (const { name: resource, kind, namespaced, verbs } of list?.resources ?? []) {
      if (!resource.includes("/") && !kinds.has(resource) && (!verb || verbs?.includes(verb)))
        kinds.set(resource, { apiVersion, kind, resource, namespaced });
    }
  }
  return [...kinds.values()];
}

export async function discoverGroup(client: ApiClient, name: string, verb?: string): Promise<ServedKind[]> {
  if (name === "") return kindsOf(client, CORE_GROUP, verb);
  if (!isPathSegment(name)) return [];
  const group = await ifPresent(client.call<ApiGroup>("GET", groupPath(name)));
  return group ? kindsOf(client, group, verb) : [];
}

/** An extension server that is down, as metrics-server often is, hides only its own group. */
export async function discoverAll(
  client: ApiClient,
  onFailure: (group: string, error: unknown) => void,
  verb?: string,
): Promise<ServedKind[]> {
  const { groups } = await client.call<{ groups: ApiGroup[] }>("GET", "/apis");
  const ofExtension = (group: ApiGroup) =>
    kindsOf(client, group, verb).catch((error: unknown) => {
      onFailure(group.name, error);
      return [];
    });
  return (await Promise.all([kindsOf(client, CORE_GROUP, verb), ...groups.map(ofExtension)])).flat();
}

/** Every version and subresource. A group whose server is down is left out. */
export async function discoverResources(client: ApiClient): Promise<ServedResource[]> {
  const { groups } = await client.call<{ groups: ApiGroup[] }>("GET", "/apis");
  const served: ServedResource[] = [];
  for (const { name: group, versions } of [CORE_GROUP, ...groups]) {
    for (const { groupVersion } of versions) {
      const list = await client.call<ResourceList>("GET", versionPath(groupVersion)).catch((error: unknown) => {
        if (!isApiError(error)) throw error;
      });
      const version = versionOf(groupVersion);
      for (const { name: resource } of list?.resources ?? []) served.push({ group, version, resource });
    }
  }
  return served;
}
