import { definePlugin, shape } from "../../../sdk/index.ts";
import { isDryRun, objectsOf, onlyDropsFinalizers } from "../common/review.ts";
import { checkStamp, stampCreator } from "../common/stamp.ts";
import { rancherRule } from "../rules.ts";

/** Each node driver adds a kind to the group while Rancher runs. */
const MACHINE_CONFIGS = { group: "rke-machine-config.cattle.io", version: "v1", resource: "*" };

const configShape = shape.object({ metadata: shape.metadata });

export default definePlugin({
  rules: [
    rancherRule(MACHINE_CONFIGS, "mutate", ["CREATE"], { scope: "Namespaced" }),
    rancherRule(MACHINE_CONFIGS, "validate", ["UPDATE"], { scope: "Namespaced" }),
  ],

  mutate(request) {
    if (!isDryRun(request)) stampCreator(objectsOf(request, configShape).object, request);
  },

  validate(request) {
    if (onlyDropsFinalizers(request)) return;
    const { object, old } = objectsOf(request, configShape);
    checkStamp(object, old, request);
  },
});
