import { definePlugin } from "../../../sdk/index.ts";
import { durationFault, timeFault } from "../common/go-values.ts";
import { textFieldValidator } from "../common/text-fields.ts";
import { management, rancherRule } from "../rules.ts";

export default definePlugin({
  rules: [rancherRule(management("userattributes"), "validate", ["CREATE", "UPDATE"], { scope: "Cluster" })],
  validate: textFieldValidator({ lastLogin: timeFault, disableAfter: durationFault, deleteAfter: durationFault }),
});
