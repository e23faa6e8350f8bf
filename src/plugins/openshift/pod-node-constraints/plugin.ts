// scheduling.openshift.io/PodNodeConstraints: only those who may bind pods to nodes may pick a pod's node.
import * as z from "zod";
import {
  definePlugin,
  expectShape,
  parsePluginConfig,
  shape,
  type Plugin,
  type Rule,
  type UserInfo,
} from "../../../sdk/index.ts";
import { labelKeyFault, own } from "../../../sdk/kube.ts";
import { denyUnlessHeld } from "../forgiven.ts";
import { configOf, INERT } from "../plugin-config.ts";
import { POD_CREATION } from "../pod-creation.ts";

const labelKey = z.string().refine((key) => !labelKeyFault(key), "expected the key of a label");

const schema = configOf("scheduling.openshift.io", "PodNodeConstraintsConfig", {
  nodeSelectorLabelBlacklist: z.array(labelKey).nullish(),
});

const podShape = shape.object({
  metadata: shape.object({ annotations: shape.stringMap }),
  spec: shape.object({
    nodeName: shape.string,
    nodeSelector: shape.stringMap,
    schedulingGates: shape.list(shape.anything),
  }),
});

/** While a pod has a scheduling gate, an update may add to its `nodeSelector`. */
const GATED_UPDATE: Rule = {
  ...POD_CREATION,
  operations: ["UPDATE"],
  matchConditions: [{ name: "gated", expression: "has(oldObject.spec.schedulingGates)" }],
};

/** A kubelet mirrors each of its static pods into the API. */
function isOwnMirrorPod({ metadata, spec }: shape.Infer<typeof podShape>, { username, groups }: UserInfo): boolean {
  return (
    !!spec?.nodeName &&
    username === `system:node:${spec.nodeName}` &&
    !!groups?.includes("system:nodes") &&
    metadata?.annotations?.["kubernetes.io/config.mirror"] !== undefined
  );
}

export default function podNodeConstraints(config: unknown): Plugin {
  if (config === undefined) return INERT;
  const guardedKeys = parsePluginConfig(schema, config).nodeSelectorLabelBlacklist ?? ["kubernetes.io/hostname"];
  return definePlugin({
    rules: [POD_CREATION, GATED_UPDATE],
    authorizes: true,

    validate({ object, oldObject, userInfo, namespace, name }, context) {
      const pod = expectShape(podShape, object);
      const old = oldObject && expectShape(podShape, oldObject, "oldObject");
      if (old ? !old.spec?.schedulingGates?.length : isOwnMirrorPod(pod, userInfo)) return;
      const faults = guardedKeys
        .filter((key) => own(pod.spec?.nodeSelector, key) !== own(old?.spec?.nodeSelector, key))
        .map((key) => `spec.nodeSelector picks nodes by ${key}`);
      if (pod.spec?.nodeName) faults.unshift("spec.nodeName picks a node");
      const right = { verb: "create", resource: "pods", subresource: "binding", namespace, name };
      return denyUnlessHeld(context, right, faults);
    },
  });
}
