import type { KubeObject, UserInfo } from "../kube/objects.ts";

export type Phase = "mutate" | "validate";

export const PHASES: readonly Phase[] = ["mutate", "validate"];

export type Operation = "CREATE" | "UPDATE" | "DELETE" | "CONNECT";

export interface GroupVersionKind {
  group: string;
  version: string;
  kind: string;
}

export interface GroupVersionResource {
  group: string;
  version: string;
  resource: string;
}

export interface AdmissionRequest<New = KubeObject | null, Old = KubeObject | null> {
  uid: string;
  kind: GroupVersionKind;
  resource: GroupVersionResource;
  subResource?: string;
  /** What the user sent, where the API server converted it to `kind` and `resource`. */
  requestKind?: GroupVersionKind;
  requestResource?: GroupVersionResource;
  requestSubResource?: string;
  /** Absent with `generateName` and in a collection delete. */
  name?: string;
  /** Absent for a cluster-scoped object, but a Namespace has its own name here. */
  namespace?: string;
  operation: Operation;
  userInfo: UserInfo;
  /** `null` on DELETE. On CONNECT it holds the options, with no `metadata`. */
  object: New;
  /** Set on UPDATE and DELETE. */
  oldObject: Old;
  dryRun?: boolean;
  options?: Record<string, unknown> | null;
}
