// pod-security: holds pods to a level of the Pod Security Standards, and can fill in what they lack to meet it.
import * as z from "zod";
import { parsePluginConfig } from "../../sdk/schemas.ts";
import { definePlugin, expectShape, type Plugin, type Rule } from "../../sdk/index.ts";
import { LEVELS } from "./levels.ts";
import { podShape } from "./pod.ts";
import { repairPod } from "./repairs.ts";
import { addedEphemeralContainers, runsNewCode } from "./updates.ts";
import { inspectorFor } from "./violations.ts";

const configSchema = z.strictObject({
  level: z.enum(["baseline", "restricted"]).default("restricted"),
  repair: z.boolean().default(false),
});

const core = { apiGroups: [""], apiVersions: ["v1"] };

const VALIDATED: readonly Rule[] = [
  { ...core, phase: "validate", resources: ["pods", "pods/ephemeralcontainers"], operations: ["CREATE", "UPDATE"] },
];

/** No other request can set a security context. */
const REPAIRED: readonly Rule[] = [
  { ...core, phase: "mutate", resources: ["pods"], operations: ["CREATE"] },
  { ...core, phase: "mutate", resources: ["pods/ephemeralcontainers"], operations: ["UPDATE"] },
];

export default function podSecurity(config: unknown): Plugin {
  const { level, repair } = parsePluginConfig(configSchema, config ?? {});
  const inspect = inspectorFor(LEVELS[level]);
  const repairable = repair ? LEVELS[level].filter((check) => check.repair) : [];

  const validator = definePlugin({
    rules: VALIDATED,
    validate(request, context) {
      if (request.operation === "UPDATE" && !runsNewCode(request)) return;
      const violations = inspect(expectShape(podShape, request.object));
      if (violations.length === 0) return;
      const faults = violations.map(({ message }) => message).join("; ");
      context.deny(`the pod does not meet the Pod Security level ${level}: ${faults}`);
    },
  });
  if (repairable.length === 0) return validator;

  return definePlugin({
    ...validator,
    rules: [...VALIDATED, ...REPAIRED],
    // What cannot be repaired is left for the validator, as a later webhook may yet put it right.
    mutate(request, context) {
      const pod = expectShape(podShape, request.object);
      const editable = request.operation === "UPDATE" ? addedEphemeralContainers(pod, request.oldObject) : undefined;
      repairPod(pod, repairable, (change) => context.warn(`pod-security ${change}`), editable);
    },
  });
}
