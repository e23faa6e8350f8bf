import { definePlugin, shape, type Plugin } from "../../../sdk/index.ts";
import { decode, invalid } from "../rbac/checks.ts";
import { rancherRule } from "../rules.ts";
import { GLOBAL_BINDING_OWNER, GLOBAL_ROLE_OWNER } from "./labels.ts";

const GUARDED = {
  roles: { label: GLOBAL_ROLE_OWNER, scope: "Namespaced" },
  clusterroles: { label: GLOBAL_ROLE_OWNER, scope: "Cluster" },
  rolebindings: { label: GLOBAL_BINDING_OWNER, scope: "Namespaced" },
  clusterrolebindings: { label: GLOBAL_BINDING_OWNER, scope: "Cluster" },
} as const;

const labelled = shape.object({ metadata: shape.object({ labels: shape.stringMap }) });

/** Keeps the owner label of one of Kubernetes' RBAC kinds from changing or going. */
export function ownerLabelPlugin(resource: keyof typeof GUARDED): Plugin {
  const { label, scope } = GUARDED[resource];
  const ownerIn = (object: unknown, name: string) => decode(labelled, object, name).metadata?.labels?.[label];
  return definePlugin({
    rules: [
      rancherRule({ group: "rbac.authorization.k8s.io", version: "v1", resource }, "validate", ["UPDATE"], {
        scope,
        objectSelector: { matchExpressions: [{ key: label, operator: "Exists" }] },
      }),
    ],
    validate({ object, oldObject }) {
      const owner = ownerIn(oldObject, "oldObject");
      if (owner !== undefined && owner !== ownerIn(object, "object")) {
        throw invalid(`metadata.labels[${label}]`, "may not be changed or removed");
      }
    },
  });
}
