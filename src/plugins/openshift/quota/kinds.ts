// Which kind of object each name in a quota limits. A kind is spelt as kubectl does: `pods`, `deployments.apps`.
import type { KindRef } from "../../../sdk/index.ts";
import { counter, type Meter } from "./meter.ts";
import { claimMeter, isClaimResource } from "./meters/claims.ts";
import { isPodResource, podMeter } from "./meters/pods.ts";
import { serviceMeter } from "./meters/services.ts";

/** The kinds that Kubernetes has resource names for, besides `count/…`. */
export const STANDARD_KINDS: readonly KindRef[] = [
  "Pod",
  "Service",
  "PersistentVolumeClaim",
  "ConfigMap",
  "Secret",
  "ResourceQuota",
  "ReplicationController",
].map((kind) => ({ apiVersion: "v1", kind, resource: `${kind.toLowerCase()}s` }));

const METERS = new Map<string, Meter>([
  ...STANDARD_KINDS.map(({ resource }) => [resource, counter(resource, `count/${resource}`)] as const),
  ["pods", podMeter],
  ["services", serviceMeter],
  ["persistentvolumeclaims", claimMeter],
]);

/** Events, and requests that store nothing. A webhook that fails closed must never stand in their way. */
const NEVER_COUNTED = [
  /^(?:bindings|componentstatuses|events|events\.events\.k8s\.io)$/,
  /^[a-z]+reviews\.(?:authentication|authorization)\.(?:k8s|openshift)\.io$/,
];

const COUNT = /^count\/([a-z0-9-]+(?:\.[a-z0-9.-]+)?)$/;

export const meterOf = (kind: string) => METERS.get(kind) ?? counter(`count/${kind}`);

/** `undefined` for a name that limits nothing. */
export function kindLimitedBy(name: string): string | undefined {
  if (METERS.has(name)) return name;
  if (name === "services.nodeports" || name === "services.loadbalancers") return "services";
  if (isClaimResource(name)) return "persistentvolumeclaims";
  if (isPodResource(name)) return "pods";
  const kind = COUNT.exec(name)?.[1];
  return kind === undefined || NEVER_COUNTED.some((pattern) => pattern.test(kind)) ? undefined : kind;
}
