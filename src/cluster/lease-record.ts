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

/** Other replicas write more often than this. */
const ALONE_AFTER_MS = 15_000;

const LEASES = { apiVersion: "coordination.k8s.io/v1", resource: "leases" };

/** Of each client: the Lease as it last stored it, and when it last found that somebody else had written. */
const memories = new WeakMap<ApiClient, { stored: Lease; disturbedMs: number }>();

export async function readLease(ref: LeaseRef, options?: CallOptions): Promise<Lease | undefined> {
  const lease = await ifPresent(ref.client.call<Lease>("GET", resourcePath(LEASES, ref), options));
  const memory = memories.get(ref.client);
  if (memory && lease?.metadata.resourceVersion !== memory.stored.metadata.resourceVersion)
    memory.disturbedMs = performance.now();
  return lease;
}

/** Spares a lone replica the read before a write, and is good for nothing else: if it is outdated, that write is lost. */
export function likelyLease({ client, namespace, name }: LeaseRef): Lease | undefined {
  const { stored, disturbedMs = 0 } = memories.get(client) ?? {};
  const isSame = stored?.metadata.name === name && stored.metadata.namespace === namespace;
  return isSame && performance.now() - disturbedMs > ALONE_AFTER_MS ? stored : undefined;
}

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
  const [method, address] = lease ? (["PUT", ref] as const) : (["POST", { namespace: ref.namespace }] as const);
  try {
    const stored = await ref.client.call<Lease>(method, resourcePath(LEASES, address), { ...options, body });
    memories.set(ref.client, { stored, disturbedMs: memories.get(ref.client)?.disturbedMs ?? -Infinity });
    return true;
  } catch (error) {
    if (isApiError(error, 409) || (lease && isApiError(error, 404))) return false;
    throw error;
  }
}
