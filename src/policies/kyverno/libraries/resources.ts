// `resource.*`. In a namespaced policy the functions take no namespace.
import { CelError, DYN, fn, mapOf, opaqueType, plainJson, STRING } from "../../../cel/index.ts";
import type { Library, Overload, Type, Value } from "../../../cel/index.ts";
import type { Host } from "../host.ts";
import { getResource, listResources, reviewAccess, servedKind, type ResourceRef } from "../resources.ts";
import { HOSTED, withLowerCase } from "./hosted.ts";

const GVR = opaqueType<ResourceRef>("kyverno.GroupVersionResource", {
  equals: (left, right) => left.apiVersion === right.apiVersion && left.resource === right.resource,
});

const MAP_OF_ANY = mapOf(STRING, DYN);

type Call = (host: Host, ref: ResourceRef, namespace: string, last: Value | undefined) => unknown;

/** The resource is named by two texts or by `ToGVR`, and a namespace may follow it. */
function overloadsOf(name: string, takesNamespace: boolean, last: readonly Type[], call: Call): Overload[] {
  return [[STRING, STRING], [GVR]].map((naming: Type[]): Overload => {
    function run(...given: unknown[]): unknown {
      const host = given.pop() as Host;
      const [first, resource] = given.splice(0, naming.length);
      const ref = (naming.length === 1 ? first : { apiVersion: first, resource }) as ResourceRef;
      const namespace = takesNamespace ? (given.shift() as string) : (host.home ?? "");
      return call(host, ref, namespace, given[0] as Value | undefined);
    }
    const parameters = [...naming, ...(takesNamespace ? [STRING] : []), ...last];
    return { name: `resource.${name}`, isMethod: false, parameters, result: DYN, run, ...HOSTED };
  });
}

const get: Call = (host, ref, namespace, name) => getResource(host, ref, namespace, name as string);

const list: Call = (host, ref, namespace, given = {}) => {
  const labels = plainJson(given);
  return labels instanceof CelError ? labels : listResources(host, ref, namespace, labels as Record<string, string>);
};

const post: Call = (host, ref, _namespace, given = {}) => {
  const body = plainJson(given);
  return body instanceof CelError ? body : reviewAccess(host, ref, body as Record<string, unknown>);
};

function toResource(apiVersion: string, kind: string, host: Host): ResourceRef | CelError {
  const served = servedKind(host, apiVersion, "kind", kind);
  return served instanceof CelError ? served : { apiVersion, resource: served.resource };
}

export const resourceLibrary = (isNamespaced: boolean): Library => ({
  overloads: withLowerCase([
    ...overloadsOf("Get", !isNamespaced, [STRING], get),
    ...overloadsOf("List", !isNamespaced, [], list),
    ...overloadsOf("List", !isNamespaced, [mapOf(STRING, STRING)], list),
    ...overloadsOf("Post", false, [MAP_OF_ANY], post),
    ...(isNamespaced ? [] : overloadsOf("Post", true, [MAP_OF_ANY], post)),
    fn("resource.ToGVR", [STRING, STRING], GVR, toResource, HOSTED),
  ]),
});
