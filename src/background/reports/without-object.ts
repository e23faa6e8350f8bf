import type { Link } from "../../admission/supervisor.ts";
import { qualifiedResource, type KindRef, type StoredObject } from "../../kube/objects.ts";
import { clusterWithout } from "../jobs/hiding.ts";

/** The plugin as it would see the cluster if the object were being created, so that it cannot collide with itself. */
export function withoutObject(link: Link, kind: KindRef, { metadata: { uid } }: StoredObject): Link {
  const mayHold = (read: KindRef) => read.resource === "*" || qualifiedResource(read) === qualifiedResource(kind);
  if (!Object.values(link.plugin.reads ?? {}).some(mayHold)) return link;
  const cluster = clusterWithout(link.scope.cluster, ({ metadata }) => metadata.uid === uid);
  return { ...link, scope: { ...link.scope, cluster, derive: (build, key = "") => build(cluster, key) } };
}
