import { NAME, SELECTOR } from "../common.ts";
import { RELOADED_KEYS } from "../config-files.ts";
import { checksum, merged, not, omit } from "../operators.ts";
import { when } from "../terms.ts";
import { CLUSTER_METADATA, metadata, values } from "./given.ts";
import { CONFIG_MAP, GATEWAY_POD } from "./pod.ts";

/** The highest priority outside the system's own classes, which some providers keep to kube-system. */
const PRIORITY = 1_000_000_000;

const { autoscaling, podDisruptionBudget } = values;
const selector = { matchLabels: SELECTOR };

/** Changes when the config needs a restart. */
const annotations = { "sluice.internal/config-checksum": checksum(omit(values.config, ...RELOADED_KEYS)) };

export const WORKLOAD = [
  CONFIG_MAP,
  when(not(values.priorityClassName), {
    apiVersion: "scheduling.k8s.io/v1",
    kind: "PriorityClass",
    metadata: CLUSTER_METADATA,
    value: PRIORITY,
    description: "Sluice, without which the writes that it judges are refused.",
  }),
  {
    apiVersion: "v1",
    kind: "Service",
    metadata: metadata(),
    spec: {
      selector: SELECTOR,
      ports: [
        { name: "https", port: values.service.port, targetPort: "https" },
        { name: "metrics", port: 8080, targetPort: "metrics" },
      ],
    },
  },
  {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: metadata(),
    spec: {
      replicas: when(not(autoscaling.enabled), values.replicas),
      selector,
      minReadySeconds: 5,
      strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: {
        metadata: {
          labels: merged(SELECTOR, values.podLabels),
          annotations: merged(annotations, values.podAnnotations),
        },
        spec: GATEWAY_POD,
      },
    },
  },
  when(podDisruptionBudget.enabled, {
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: metadata(),
    spec: { selector, maxUnavailable: podDisruptionBudget.maxUnavailable, unhealthyPodEvictionPolicy: "AlwaysAllow" },
  }),
  when(autoscaling.enabled, {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: metadata(),
    spec: {
      scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: NAME },
      minReplicas: autoscaling.minReplicas,
      maxReplicas: autoscaling.maxReplicas,
      metrics: [
        {
          type: "Resource",
          resource: {
            name: "cpu",
            target: { type: "Utilization", averageUtilization: autoscaling.targetCPUUtilizationPercentage },
          },
        },
      ],
    },
  }),
];
