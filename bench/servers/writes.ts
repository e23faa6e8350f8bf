// Pods written through a real kube-apiserver, in a namespace that Sluice gates and in one that it does not.
import { setTimeout as sleep } from "node:timers/promises";
import { typicalPod } from "../workloads/pod.ts";
import type { LocalCluster } from "../../harness/cluster.ts";
import { type Gateway, startGateway } from "./gateway.ts";

export const GATED = "storefront";
export const FREE = "ungated";

const REGISTRATION_MS = 60_000;

export interface Gate {
  readonly name: string;
  readonly plugin: object;
  /** The webhook calls that one write makes. */
  readonly calls: number;
}

const PODS = { [GATED]: typicalPod({ namespace: GATED }), [FREE]: typicalPod({ namespace: FREE }) };

/** Resolves to the milliseconds that it took. */
export async function writePod(cluster: LocalCluster, namespace: keyof typeof PODS): Promise<number> {
  const pod = PODS[namespace];
  // Among thousands of pods a generated name can collide, and the API server's second try is reviewed again.
  const metadata = { ...pod.metadata, name: crypto.randomUUID(), managedFields: undefined };
  const text = JSON.stringify({ ...pod, metadata });
  const startMs = performance.now();
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const { status, body } = await cluster.request<{ message?: string }>("POST", path, text);
  if (status !== 201) throw new Error(`a pod was not created: ${status} ${body.message}`);
  return performance.now() - startMs;
}

const reviewsAt = async (gateway: Gateway) => (await gateway.metrics())("sluice_reviews_total");

/** A registered gateway, which the API server has been seen to call. */
export async function startGate(cluster: LocalCluster, { plugin, calls }: Gate, keyType: string, workers: number) {
  const webhook = { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": GATED } } };
  // A Lease of its own spares the wait for the last gateway's to expire.
  const lease = { name: `bench-${crypto.randomUUID()}` };
  const config = { plugins: [{ ...plugin, webhook }], certificates: { keyType }, lease };
  const gateway = await startGateway({ config, kubeconfig: cluster.kubeconfig, register: true, workers });

  /** Runs `work`, and throws unless the gateway was called for just so many writes. */
  async function judging<T>(writes: number, work: () => Promise<T>): Promise<T> {
    const before = await reviewsAt(gateway);
    const result = await work();
    const reviews = (await reviewsAt(gateway)) - before;
    if (reviews !== writes * calls)
      throw new Error(`${writes} gated writes made ${reviews} reviews, not ${writes * calls}`);
    return result;
  }

  for (const giveUpAtMs = performance.now() + REGISTRATION_MS; ; await sleep(100)) {
    try {
      await judging(1, () => writePod(cluster, GATED));
      break;
    } catch (error) {
      if (performance.now() > giveUpAtMs) throw error;
    }
  }

  async function stop(): Promise<void> {
    await gateway.stop();
    for (const kind of ["mutating", "validating"])
      await cluster.request("DELETE", `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/sluice`);
  }
  return { gateway, judging, stop };
}

export type RunningGate = Awaited<ReturnType<typeof startGate>>;
