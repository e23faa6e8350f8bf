import { isApiError } from "../kube/api-error.ts";
import type { StoredObject } from "../kube/objects.ts";
import type { ApiClient, CallOptions } from "./api.ts";
import { ifPresent } from "./if-present.ts";
import { resourcePath } from "./paths.ts";

export interface LeaseRef {
  client: ApiClient;
  namespace: string;
  name: string;
}

export interface LeaseSpec {
  holderIdentity?: string;
  leaseDurationSeconds?: number;
  acquireTime?: string;
  renewTime?: string;
  leaseTransitions?: number;
}

export interface Lease extends StoredObject {
  spec?: LeaseSpec;
}

/** A MicroTime has exactly six fractional digits. */
const microTime = () => new Date().toISOString().replace("Z", "000Z");

const LEASES = { apiVersion: "coordination.k8s.io/v1", resource: "leases" };

export const readLease = (ref: LeaseRef, options?: CallOptions) =>
  ifPresent(ref.client.call<Lease>("GET", resourcePath(LEASES, ref), options));

/** `false` if somebody else wrote first. */
export async function claimLease(
  ref: LeaseRef,
  lease: Lease | undefined,
  holder: string,
  seconds: number,
  options?: CallOptions,
) {
  const renewTime = microTime();
  const spec = { ...lease?.spec, holderIdentity: holder, leaseDurationSeconds: Math.ceil(seconds), renewTime };
  if (holder && lease?.spec?.holderIdentity !== holder) {
    spec.acquireTime = renewTime;
    spec.leaseTransitions = (spec.leaseTransitions ?? -1) + 1;
  }
  return storeLease(ref, lease, { spec }, options);
}

/** `false` if somebody else wrote first. */
export const annotateLease = (
  ref: LeaseRef,
  lease: Lease | undefined,
  annotations: Record<string, string>,
  options?: CallOptions,
) => storeLease(ref, lease, { metadata: { name: ref.name, ...lease?.metadata, annotations } }, options);

async function storeLease(ref: LeaseRef, lease: Lease | undefined, changes: Partial<Lease>, options?: CallOptions) {
  const body = { apiVersion: LEASES.apiVersion, kind: "Lease", metadata: { name: ref.name }, ...lease, ...changes };
  try {
    if (lease) await ref.client.call("PUT", resourcePath(LEASES, ref), { ...options, body });
    else await ref.client.call("POST", resourcePath(LEASES, { namespace: ref.namespace }), { ...options, body });
    return true;
  } catch (error) {
    if (isApiError(error, 409)) return false;
    throw error;
  }
}
