// The package's public interface. Built-in plugins use this and `kube.ts`, and nothing more.
export { boundRole, namespaces, rbacReads, rulesHeldBy } from "./common-reads.ts";
export type { HeldRules, RbacCluster } from "./common-reads.ts";
export type { Access, ClusterContext, Context, Denial } from "./context.ts";
export type { Controller, ObjectKey, Requeue } from "./controller.ts";
export { wrapHooks, type Hook } from "./decorator.ts";
export { parsePluginConfig } from "./issues.ts";
export { definePlugin } from "./plugin.ts";
export type { HookSettings, Permission, Plugin, PluginFactory, RequestFor, Rule, Site } from "./plugin.ts";
export type { Cluster, LiveView, Read, Reads, View, Write, Writer, Writes, WriteVerb } from "./reads.ts";
export { expectShape, Refusal } from "./refusal.ts";
export type { AdmissionRequest, Operation, Phase } from "./request.ts";
export type { ObjectOf, Resources } from "./resources.ts";
export { isApiError, type ApiError } from "../kube/api-error.ts";
export { cloneJson, equalJson, stringifyJson } from "../kube/json.ts";
export type {
  KindRef,
  KubeObject,
  ListOptions,
  ObjectMeta,
  ServedKind,
  StoredObject,
  UserInfo,
} from "../kube/objects.ts";
export type { Action, PolicyRule, Role, RoleBinding } from "../kube/rbac.ts";
export type { LabelSelector } from "../kube/selectors.ts";
export * as shape from "../kube/shape.ts";
