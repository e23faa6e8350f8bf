// The namespaces whose pods bring a cluster up are spared the plugins that depend on a cluster that is up.
import {
  namespaces,
  wrapHooks,
  type AdmissionRequest,
  type Hook,
  type KubeObject,
  type Plugin,
  type Read,
  type View,
} from "../../sdk/index.ts";

export const RUN_LEVEL = "openshift.io/run-level";

/** Only OpenShift makes these, so elsewhere they are free for anyone to create. */
export const OPENSHIFT_NAMESPACES = ["openshift", "openshift-infra", "openshift-node"];

/** OpenShift spares `default` too, where tenants' pods land unless they name a namespace. */
const ALWAYS_SKIPPED = new Set(["kube-system", "kube-public", ...OPENSHIFT_NAMESPACES]);

const SPARED = "its profile spares this namespace";

const runLevelNamespaces: Read = { ...namespaces, fields: ["metadata.labels"] };

function hasRunLevel(namespace: KubeObject | null | undefined): boolean {
  const level = namespace?.metadata?.labels?.[RUN_LEVEL];
  return level === "0" || level === "1";
}

function writesNamespace({ resource, subResource, object }: AdmissionRequest): boolean {
  return resource.resource === "namespaces" && resource.group === "" && !subResource && object != null;
}

function skipping(hook: Hook): Hook {
  return (request, context) => {
    const name = request.namespace;
    if (name && ALWAYS_SKIPPED.has(name)) return context.skip(SPARED);
    if (writesNamespace(request)) return hasRunLevel(request.object) ? context.skip(SPARED) : hook(request, context);
    if (!name) return hook(request, context);
    const view = context.cluster.runLevelNamespaces as View;
    const known = view.get(name);
    if (known) return hasRunLevel(known) ? context.skip(SPARED) : hook(request, context);
    return view.fetch(name).then((live) => (hasRunLevel(live) ? context.skip(SPARED) : hook(request, context)));
  };
}

export function skipAtRunLevel(plugin: Plugin): Plugin {
  return { ...wrapHooks(plugin, skipping), reads: { ...plugin.reads, runLevelNamespaces } };
}
