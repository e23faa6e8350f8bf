import { LABELS } from "../common.ts";
import { ifSet, when } from "../terms.ts";
import { metadata, values } from "./given.ts";

const { enabled, webhookFrom, metricsFrom, egress } = values.networkPolicy;

/** It covers the uninstall hook's pod too, which must reach the API server. */
export const NETWORK_POLICY = when(enabled, {
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: metadata(),
  spec: {
    podSelector: { matchLabels: LABELS },
    policyTypes: ["Ingress", "Egress"],
    ingress: [
      { ports: [{ port: "https" }], from: ifSet(webhookFrom) },
      when(metricsFrom, { ports: [{ port: "metrics" }], from: metricsFrom }),
    ],
    egress,
  },
});
