import { definePlugin, shape } from "../../../sdk/index.ts";
import { invalid, objectsOf } from "../common/review.ts";
import { management, rancherRule } from "../rules.ts";

const featureShape = shape.object({
  spec: shape.object({ value: shape.boolean }),
  status: shape.object({ lockedValue: shape.boolean }),
});

export default definePlugin({
  rules: [rancherRule(management("features"), "validate", ["UPDATE"], { scope: "Cluster", failurePolicy: "Ignore" })],

  validate(request) {
    const { object, old } = objectsOf(request, featureShape);
    const [value, locked] = [object.spec?.value ?? null, object.status?.lockedValue ?? null];
    if (locked !== null && value !== locked && value !== (old?.spec?.value ?? null)) {
      throw invalid("spec.value", `the feature is locked to ${locked}`);
    }
  },
});
