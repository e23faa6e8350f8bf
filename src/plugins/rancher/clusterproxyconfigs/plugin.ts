import { definePlugin, Refusal } from "../../../sdk/index.ts";
import { management, MANAGEMENT_API_VERSION, rancherRule } from "../rules.ts";

const resource = "clusterproxyconfigs";

export default definePlugin({
  rules: [rancherRule(management(resource), "validate", ["CREATE"], { scope: "Namespaced" })],
  // Read live: the verdict rests on an absence, and such requests are rare.
  reads: {
    configs: {
      apiVersion: MANAGEMENT_API_VERSION,
      kind: "ClusterProxyConfig",
      resource,
      watch: false,
      verbs: ["list"],
    },
  },

  async validate({ namespace }, { cluster }) {
    const [existing] = await cluster.configs.fetchList({ namespace, limit: 1 });
    if (existing)
      throw new Refusal(
        `a cluster has one ClusterProxyConfig at most, and ${namespace} has ${existing.metadata.name}`,
        409,
      );
  },
});
