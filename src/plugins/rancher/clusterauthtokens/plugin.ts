import { definePlugin } from "../../../sdk/index.ts";
import { timeFault } from "../common/go-values.ts";
import { textFieldValidator } from "../common/text-fields.ts";
import { rancherRule } from "../rules.ts";

const TOKENS = { group: "cluster.cattle.io", version: "v3", resource: "clusterauthtokens" };

export default definePlugin({
  rules: [rancherRule(TOKENS, "validate", ["CREATE", "UPDATE"], { scope: "Namespaced" })],
  validate: textFieldValidator({ lastUsedAt: timeFault }),
});
