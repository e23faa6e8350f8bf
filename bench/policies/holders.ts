// An index of a user's own, which is built on another thread.
import { definePlugin, expectShape, shape, type KubeObject } from "../../src/sdk/index.ts";
import { POD_WRITES } from "./rules.ts";

const binding = shape.object({ subjects: shape.list(shape.object({ name: shape.string })) });
const holder = (object: KubeObject) => expectShape(binding, object).subjects?.flatMap(({ name }) => name ?? []) ?? [];

export default definePlugin({
  rules: POD_WRITES,
  reads: {
    bindings: {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "RoleBinding",
      resource: "rolebindings",
      fields: ["subjects"],
      indexes: { holder },
    },
  },
  validate({ userInfo }, { cluster, deny }) {
    if (cluster.bindings.byIndex("holder", userInfo.username ?? "").length === 0) deny("the user holds no role");
  },
});
