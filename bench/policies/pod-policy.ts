import { definePlugin, namespaces } from "../../src/sdk/index.ts";
import { podFaults, type PolicyPod } from "./pod-faults.ts";
import { POD_WRITES } from "./rules.ts";

export default definePlugin({
  rules: POD_WRITES,
  reads: { namespaces },
  validate({ object, namespace = "" }, context) {
    const faults = podFaults(object as unknown as PolicyPod, context.cluster.namespaces.get(namespace));
    for (const fault of faults) context.deny(fault);
  },
});
