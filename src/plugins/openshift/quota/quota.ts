// The ClusterResourceQuota object, and what the plugin declares about the cluster.
import {
  namespaces,
  type Cluster,
  type KindRef,
  type LabelSelector,
  type Read,
  type StoredObject,
} from "../../../sdk/index.ts";
import { matchesSelector, qualifiedResource, selectorFaults } from "../../../sdk/kube.ts";
import { NOTHING, type Amounts, type ResourceList } from "./amounts.ts";
import { kindLimitedBy, meterOf } from "./kinds.ts";
import type { Reading, Scope } from "./meter.ts";

export interface Totals {
  hard?: ResourceList | null;
  used?: ResourceList | null;
}

/** An admitted request whose object may not be stored yet. `used` includes it. */
export interface Reservation {
  /** The uid of the admission request. */
  id: string;
  operation: "CREATE" | "UPDATE";
  resource: string;
  namespace: string;
  name: string;
  uid: string;
  /** All that the object uses of this quota once the request is stored. */
  usage: ResourceList;
}

export interface QuotaStatus {
  total?: Totals | null;
  namespaces?: { namespace: string; status?: Totals | null }[] | null;
  reservations?: Reservation[] | null;
}

export interface NamespaceSelector {
  labels?: LabelSelector | null;
  annotations?: Record<string, string> | null;
}

export interface Quota extends StoredObject {
  spec?: {
    selector?: NamespaceSelector | null;
    quota?: {
      hard?: ResourceList | null;
      scopes?: string[] | null;
      scopeSelector?: { matchExpressions?: Scope[] | null } | null;
    } | null;
  } | null;
  status?: QuotaStatus | null;
}

/** The kinds that the quota limits now, or will once its status has caught up. */
export function kindsOf({ spec, status }: Quota): string[] {
  const names = Object.keys({ ...spec?.quota?.hard, ...status?.total?.hard });
  return [...new Set(names.flatMap((name) => kindLimitedBy(name) ?? []))];
}

export function scopesOf({ spec }: Quota): Scope[] {
  const named = (spec?.quota?.scopes ?? []).map((scopeName) => ({ scopeName, operator: "Exists" }));
  return [...named, ...(spec?.quota?.scopeSelector?.matchExpressions ?? [])];
}

export const isWithin = (reading: Reading, scopes: readonly Scope[]) => scopes.every((scope) => reading.isIn?.(scope));

export const usageWithin = (reading: Reading | undefined, scopes: readonly Scope[]): Amounts =>
  reading && isWithin(reading, scopes) ? reading.usage : NOTHING;

export const selectorFaultOf = (selector: NamespaceSelector | null | undefined) =>
  selectorFaults(selector?.labels, "spec.selector.labels")[0];

/** A selector that is not valid selects nothing. */
export function selects(selector: NamespaceSelector | null | undefined, { metadata }: StoredObject): boolean {
  const matchesLabels = matchesSelector({ matchLabels: selector?.labels?.matchLabels }, metadata.labels);
  return (
    matchesLabels &&
    matchesSelector({ matchLabels: selector?.annotations }, metadata.annotations) &&
    !selectorFaultOf(selector) &&
    matchesSelector(selector?.labels ?? {}, metadata.labels)
  );
}

/** The key is `<kind>/<namespace>`. `undefined` if the snapshot lacks the namespace. */
export function quotasOver({ quotas, namespaces }: Cluster<QuotaReads>, key: string): Quota[] | undefined {
  const [kind = "", name = ""] = key.split("/");
  const namespace = namespaces.get(name);
  return namespace && quotas.byIndex("kind", kind).filter(({ spec }) => selects(spec?.selector, namespace));
}

const QUOTA = { apiVersion: "quota.openshift.io/v1", kind: "ClusterResourceQuota" };

const quotas: Read<Quota> = {
  ...QUOTA,
  resource: "clusterresourcequotas",
  fields: ["metadata.resourceVersion", "spec", "status"],
  indexes: { kind: kindsOf, reserved: ({ status }: Quota) => (status?.reservations?.length ? ["any"] : []) },
};

export const quotaWrites = {
  status: { ...QUOTA, resource: "clusterresourcequotas/status", verbs: ["update"] },
} as const;

/** The kinds whose objects are counted go by the aliases `count/<kind>`. */
export type QuotaReads = { quotas: Read<Quota>; namespaces: Read } & Record<`count/${string}`, Read>;

export function quotaReads(counted: readonly KindRef[]): QuotaReads {
  const reads = counted.map((kind): [string, Read] => {
    const name = qualifiedResource(kind);
    return [`count/${name}`, { ...kind, fields: ["metadata.uid", ...meterOf(name).fields] }];
  });
  return { ...Object.fromEntries(reads), quotas, namespaces };
}
