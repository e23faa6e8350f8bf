import { definePlugin } from "../../../sdk/index.ts";
import { timeFault } from "../common/go-values.ts";
import { textFieldValidator } from "../common/text-fields.ts";
import { management, rancherRule } from "../rules.ts";

export default definePlugin({
  rules: [rancherRule(management("tokens"), "validate", ["CREATE", "UPDATE"], { scope: "Cluster" })],
  validate: textFieldValidator({ lastUsedAt: timeFault }),
});
