// Types alone: unlike `sluice-gateway`, a relative import would bundle the package's source into the plugin.
import type { Plugin } from "../../src/sdk/index.ts";
import { podFaults, type PolicyPod } from "./pod-faults.ts";
import { POD_WRITES } from "./rules.ts";

const reads = { namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces" } } as const;

export default {
  rules: POD_WRITES,
  reads,
  validate({ object, namespace = "" }, context) {
    const faults = podFaults(object as unknown as PolicyPod, context.cluster.namespaces.get(namespace));
    for (const fault of faults) context.deny(fault);
  },
} satisfies Plugin<typeof reads>;
