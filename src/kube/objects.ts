import type { LabelSelector } from "./selectors.ts";

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  /** Absent before `generateName` has been resolved. */
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string | null;
  deletionTimestamp?: string | null;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
}

/** Any object of the API. An integer that a `number` cannot hold exactly is a `bigint`. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
  [field: string]: unknown;
}

/** An object that the cluster holds, so that it has a name. */
export interface StoredObject extends KubeObject {
  metadata: ObjectMeta & { name: string };
}

/** Where a kind lives in the API. */
export interface KindRef {
  apiVersion: string;
  kind: string;
  /** The plural in its URL, such as `rolebindings`. */
  resource: string;
}

/** The objects of a kind, or those of them in one namespace or with certain labels. */
export interface KindPart extends KindRef, Pick<ListOptions, "namespace" | "selector"> {}

/** A kind that the cluster serves. */
export interface ServedKind extends KindRef {
  namespaced: boolean;
}

export interface UserInfo {
  username?: string;
  uid?: string;
  groups?: readonly string[];
  extra?: Readonly<Record<string, readonly string[]>>;
}

export interface ListOptions {
  /** Absent for all namespaces. */
  namespace?: string;
  /** Labels that each object must carry. */
  labels?: Readonly<Record<string, string>>;
  /** A selector that they must meet as well. */
  selector?: LabelSelector;
  /** Stop after this many objects. */
  limit?: number;
}

/** The API group of `apps/v1` is `apps`, and that of `v1` is empty. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

/** `rolebindings.rbac.authorization.k8s.io`, as kubectl spells it. */
export function qualifiedResource({ apiVersion, resource }: KindRef): string {
  const group = groupOf(apiVersion);
  return group ? `${resource}.${group}` : resource;
}

/** `shop/checkout`, or the bare name of a cluster-scoped object. */
export function qualifiedName(name: string, namespace?: string): string {
  return namespace ? `${namespace}/${name}` : name;
}
