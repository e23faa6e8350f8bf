// autoscaling.openshift.io/RunOnceDuration: caps how long a pod that does not restart for ever may run.
import * as z from "zod";
import {
  definePlugin,
  expectShape,
  namespaces,
  parsePluginConfig,
  Refusal,
  shape,
  type Plugin,
  type StoredObject,
} from "../../../sdk/index.ts";
import { configOf, INERT } from "../plugin-config.ts";
import { inNamespace, POD_CREATION } from "../pod-creation.ts";

const OVERRIDE = "openshift.io/active-deadline-seconds-override";

const schema = configOf("autoscaling.openshift.io", "RunOnceDurationConfig", {
  activeDeadlineSecondsOverride: z.int().positive().nullish(),
});

const podShape = shape.object({
  spec: shape.object({ restartPolicy: shape.string, activeDeadlineSeconds: shape.integer }),
});

function limitOf({ metadata }: StoredObject): number | bigint | undefined {
  const text = metadata.annotations?.[OVERRIDE];
  if (text == null) return undefined;
  const limit = /^[+-]?\d+$/.test(text) ? BigInt(text) : undefined;
  if (limit === undefined || BigInt.asIntN(64, limit) !== limit) {
    throw new Refusal(`the annotation ${OVERRIDE} of namespace ${metadata.name} must be a whole number of seconds`);
  }
  return Number.isSafeInteger(Number(limit)) ? Number(limit) : limit;
}

export default function runOnceDuration(config: unknown): Plugin {
  if (config === undefined) return INERT;
  const { activeDeadlineSecondsOverride } = parsePluginConfig(schema, config);
  return definePlugin({
    rules: [POD_CREATION],
    reads: { namespaces },

    mutate(request, { cluster }) {
      const { spec } = expectShape(podShape, request.object);
      if (spec?.restartPolicy !== "Never" && spec?.restartPolicy !== "OnFailure") return;
      return inNamespace(cluster.namespaces, request, (namespace) => {
        const limit = limitOf(namespace) ?? activeDeadlineSecondsOverride;
        if (limit != null && limit < (spec.activeDeadlineSeconds ?? Infinity)) spec.activeDeadlineSeconds = limit;
      });
    },
  });
}
