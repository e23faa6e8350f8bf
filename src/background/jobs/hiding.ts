import type { StoredObject } from "../../kube/objects.ts";
import type { Cluster, LiveView, View } from "../../sdk/reads.ts";

type Test = (object: StoredObject) => boolean;

function liveWithout(view: LiveView, isHidden: Test): LiveView {
  return {
    fetch: (...which) => view.fetch(...which).then((it) => (it && isHidden(it) ? undefined : it)),
    fetchList: (options) => view.fetchList(options).then((all) => all.filter((it) => !isHidden(it))),
  };
}

function viewWithout(view: View, isHidden: Test): View {
  const isShown = (object: StoredObject) => !isHidden(object);
  const ifShown = (object?: StoredObject) => (object && isShown(object) ? object : undefined);
  return {
    ...liveWithout(view, isHidden),
    get: (...which) => ifShown(view.get(...which)),
    list: (namespace) => view.list(namespace).filter(isShown),
    byIndex: (...which) => view.byIndex(...which).filter(isShown),
    getOrFetch: (...which) => view.getOrFetch(...which).then(ifShown),
    of: (kind) => liveWithout(view.of(kind), isHidden),
  };
}

/** The cluster as if some objects were not there. */
export const clusterWithout = (cluster: Cluster, isHidden: Test): Cluster =>
  Object.fromEntries(Object.entries(cluster).map(([alias, view]) => [alias, viewWithout(view, isHidden)]));
