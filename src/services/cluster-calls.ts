import type { Change } from "../cluster/api.ts";
import type { KindRef, ListOptions, ServedKind, StoredObject, UserInfo } from "../kube/objects.ts";
import type { Action } from "../kube/rbac.ts";
import type { LookupCalls } from "./lookups.ts";

/** What plugins ask of the cluster beyond the snapshot. Workers reach it through the thread that watches. */
export interface ClusterCalls extends LookupCalls {
  get(kind: KindRef, name: string, namespace?: string): Promise<StoredObject | undefined>;
  list(kind: KindRef, options?: ListOptions): Promise<StoredObject[]>;
  /** Resolves once the snapshot shows the change. */
  write(kind: KindRef, change: Change): Promise<StoredObject | undefined>;
  reviewAccess(user: UserInfo, action: Action): Promise<boolean>;
  discover(group: string): Promise<ServedKind[]>;
}
