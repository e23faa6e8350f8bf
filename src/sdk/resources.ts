// From the names in a rule or a read to the type of its objects.
import type * as apps from "kubernetes-types/apps/v1.js";
import type * as scaling from "kubernetes-types/autoscaling/v1.js";
import type { HorizontalPodAutoscaler } from "kubernetes-types/autoscaling/v2.js";
import type * as batch from "kubernetes-types/batch/v1.js";
import type * as core from "kubernetes-types/core/v1.js";
import type { EndpointSlice } from "kubernetes-types/discovery/v1.js";
import type * as networking from "kubernetes-types/networking/v1.js";
import type * as policy from "kubernetes-types/policy/v1.js";
import type * as rbac from "kubernetes-types/rbac/v1.js";
import type { StorageClass } from "kubernetes-types/storage/v1.js";
import type { KubeObject, ObjectMeta, StoredObject } from "../kube/objects.ts";
import type { Operation } from "./request.ts";

/**
 * By `apiVersion/resource`. Add a custom resource's own:
 *
 * @example
 * declare module "sluice-gateway" {
 *   interface Resources { "example.com/v1/widgets": { spec?: { size?: number } } }
 * }
 */
export interface Resources {
  "v1/configmaps": core.ConfigMap;
  "v1/endpoints": core.Endpoints;
  "v1/limitranges": WithSpec<core.LimitRange>;
  "v1/namespaces": WithSpec<core.Namespace>;
  "v1/nodes": WithSpec<core.Node>;
  "v1/persistentvolumeclaims": WithSpec<core.PersistentVolumeClaim>;
  "v1/persistentvolumes": WithSpec<core.PersistentVolume>;
  "v1/pods": WithSpec<core.Pod>;
  "v1/pods/ephemeralcontainers": WithSpec<core.Pod>;
  "v1/pods/resize": WithSpec<core.Pod>;
  "v1/pods/eviction": policy.Eviction;
  "v1/replicationcontrollers": WithSpec<core.ReplicationController>;
  "v1/resourcequotas": WithSpec<core.ResourceQuota>;
  "v1/secrets": core.Secret;
  "v1/serviceaccounts": core.ServiceAccount;
  "v1/services": WithSpec<core.Service>;
  "apps/v1/daemonsets": WithSpec<apps.DaemonSet>;
  "apps/v1/deployments": WithSpec<apps.Deployment>;
  "apps/v1/deployments/scale": WithSpec<scaling.Scale>;
  "apps/v1/replicasets": WithSpec<apps.ReplicaSet>;
  "apps/v1/statefulsets": WithSpec<apps.StatefulSet>;
  "apps/v1/statefulsets/scale": WithSpec<scaling.Scale>;
  "autoscaling/v2/horizontalpodautoscalers": WithSpec<HorizontalPodAutoscaler>;
  "batch/v1/cronjobs": WithSpec<batch.CronJob>;
  "batch/v1/jobs": WithSpec<batch.Job>;
  "discovery.k8s.io/v1/endpointslices": EndpointSlice;
  "networking.k8s.io/v1/ingresses": WithSpec<networking.Ingress>;
  "networking.k8s.io/v1/networkpolicies": WithSpec<networking.NetworkPolicy>;
  "policy/v1/poddisruptionbudgets": WithSpec<policy.PodDisruptionBudget>;
  "rbac.authorization.k8s.io/v1/clusterrolebindings": rbac.ClusterRoleBinding;
  "rbac.authorization.k8s.io/v1/clusterroles": rbac.ClusterRole;
  "rbac.authorization.k8s.io/v1/rolebindings": rbac.RoleBinding;
  "rbac.authorization.k8s.io/v1/roles": rbac.Role;
  "storage.k8s.io/v1/storageclasses": StorageClass;
}

/** The API server always sends these kinds' `spec`. */
type WithSpec<T extends { spec?: unknown }> = T & { spec: NonNullable<T["spec"]> };

type Head<Metadata> = { apiVersion?: string; kind?: string; metadata: Metadata };

type WithMetadata<T, Metadata> = { [Key in keyof T as Exclude<Key, keyof Head<Metadata>>]: T[Key] } & Head<Metadata>;

/** Such as `ObjectOf<"v1/pods">`. A resource with no entry in `Resources` is a `KubeObject`. */
export type ObjectOf<Name> = Name extends keyof Resources
  ? WithMetadata<Resources[Name], ObjectMeta>
  : Name extends `${infer Parent extends keyof Resources}/status`
    ? ObjectOf<Parent>
    : KubeObject;

/** `fields` can leave out any part of it. */
export type StoredOf<Name> = Name extends keyof Resources
  ? WithMetadata<Partial<Resources[Name]>, StoredObject["metadata"]>
  : StoredObject;

interface Names {
  readonly apiGroups: readonly string[];
  readonly apiVersions: readonly string[];
  readonly resources: readonly string[];
  readonly operations: readonly string[];
}

type Prefix<Group extends string> = Group extends "" ? "" : `${Group}/`;

type ObjectIn<Rule> = Rule extends Names
  ? ObjectOf<`${Prefix<Rule["apiGroups"][number]>}${Rule["apiVersions"][number]}/${Rule["resources"][number]}`>
  : never;

/** `null` if some operation of the rules comes without the object. */
type Lacking<Rule extends Names, Without extends Operation> = [Rule["operations"][number] & (Without | "*")] extends [
  never,
]
  ? never
  : null;

export type NewObject<Rule extends Names> = ObjectIn<Rule> | Lacking<Rule, "DELETE">;

export type OldObject<Rule extends Names> = ObjectIn<Rule> | Lacking<Rule, "CREATE" | "CONNECT">;
