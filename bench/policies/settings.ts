// Reads the kind that changes: the ConfigMap that a pod names must exist, unless the config makes it optional.
import { definePlugin } from "../../src/sdk/index.ts";
import { POD_WRITES } from "./rules.ts";

export default (config?: { optional?: boolean }) =>
  definePlugin({
    rules: POD_WRITES,
    reads: { configMaps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } },
    validate({ object, namespace }, context) {
      const name = object?.metadata?.annotations?.settings ?? "";
      if (!context.cluster.configMaps.get(name, namespace) && !config?.optional)
        context.deny("the pod's settings do not exist");
    },
  });
