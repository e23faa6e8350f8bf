import { metadata, NAME, SELECTOR, type Manifest } from "./common.ts";
import type { ManifestFlags } from "./settings.ts";

/** The highest priority outside the system's own classes, which some providers keep to kube-system. */
const PRIORITY = 1_000_000_000;

export function workloadObjects({ namespace, replicas }: ManifestFlags, pod: object, checksum: string): Manifest[] {
  const own = metadata(NAME, namespace);
  const selector = { matchLabels: SELECTOR };
  return [
    {
      apiVersion: "scheduling.k8s.io/v1",
      kind: "PriorityClass",
      metadata: metadata(NAME),
      value: PRIORITY,
      description: "Sluice, without which the writes that it judges are refused.",
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: own,
      spec: {
        selector: SELECTOR,
        ports: [
          { name: "https", port: 443, targetPort: "https" },
          { name: "metrics", port: 8080, targetPort: "metrics" },
        ],
      },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: own,
      spec: {
        replicas,
        selector,
        minReadySeconds: 5,
        strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
        template: {
          metadata: { labels: SELECTOR, annotations: { "sluice.internal/config-checksum": checksum } },
          spec: pod,
        },
      },
    },
    {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: own,
      spec: { selector, maxUnavailable: 1, unhealthyPodEvictionPolicy: "AlwaysAllow" },
    },
  ];
}
