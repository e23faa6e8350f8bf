import type { Link } from "../../admission/supervisor.ts";
import { qualifiedResource, type KindRef, type StoredObject } from "../../kube/objects.ts";
import type { LiveView, View } from "../../sdk/reads.ts";

function liveWithout(view: LiveView, isOther: (object?: StoredObject) => boolean): LiveView {
  return {
    fetch: (...which) => view.fetch(...which).then((it) => (isOther(it) ? it : undefined)),
    fetchList: (options) => view.fetchList(options).then((all) => all.filter(isOther)),
  };
}

function viewWithout(view: View, { metadata }: StoredObject): View {
  const isOther = (object?: StoredObject) => object?.metadata.uid !== metadata.uid;
  const ifOther = (object?: StoredObject) => (isOther(object) ? object : undefined);
  return {
    ...liveWithout(view, isOther),
    get: (...which) => ifOther(view.get(...which)),
    list: (namespace) => view.list(namespace).filter(isOther),
    byIndex: (...which) => view.byIndex(...which).filter(isOther),
    getOrFetch: (...which) => view.getOrFetch(...which).then(ifOther),
    of: (kind) => liveWithout(view.of(kind), isOther),
  };
}

/** The plugin as it would see the cluster if the object were being created, so that it cannot collide with itself. */
export function withoutObject(link: Link, kind: KindRef, object: StoredObject): Link {
  const mayHold = (read: KindRef) => read.resource === "*" || qualifiedResource(read) === qualifiedResource(kind);
  const aliases = Object.entries(link.plugin.reads ?? {}).flatMap(([alias, read]) => (mayHold(read) ? alias : []));
  if (aliases.length === 0) return link;
  const cluster = { ...link.scope.cluster };
  for (const alias of aliases) cluster[alias] = viewWithout(cluster[alias] as View, object);
  return { ...link, scope: { ...link.scope, cluster, derive: (build, key = "") => build(cluster, key) } };
}
