// config.openshift.io/DenyDeleteClusterConfiguration: the objects that the cluster's operators read must stay.
import { definePlugin } from "../../../sdk/index.ts";
import { CONFIG_GROUP, SINGLETON_NAME } from "./validator.ts";

export default definePlugin({
  rules: [{ apiGroups: [CONFIG_GROUP], apiVersions: ["*"], resources: ["*"], operations: ["DELETE"] }],

  validate({ resource: { resource }, name, oldObject }, { deny }) {
    if (resource === "clusteroperators") return;
    const needed = resource === "clusterversions" ? "version" : SINGLETON_NAME;
    // A collection delete has no name, but comes here once for each object.
    if ((name || oldObject?.metadata?.name) !== needed) return;
    deny(`the cluster needs ${resource}.${CONFIG_GROUP} "${needed}", so it cannot be deleted`);
  },
});
