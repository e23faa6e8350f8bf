// A lookup by key and several by index: the namespace must exist, and its RoleBindings must let the user create pods.
import { definePlugin, namespaces, rbacReads, rulesHeldBy } from "../../src/sdk/index.ts";
import { ruleAllows } from "../../src/kube/rbac.ts";
import { POD_WRITES } from "./rules.ts";

export default definePlugin({
  rules: POD_WRITES,
  reads: { namespaces, ...rbacReads },
  validate({ namespace = "", userInfo }, context) {
    if (!context.cluster.namespaces.get(namespace)) return context.deny("no such tenant");
    const { rules } = rulesHeldBy(context.cluster, userInfo, namespace);
    if (!rules.some((rule) => ruleAllows(rule, { verb: "create", resource: "pods" }))) context.deny("not a member");
  },
});
