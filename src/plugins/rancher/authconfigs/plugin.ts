import { definePlugin, expectShape, shape } from "../../../sdk/index.ts";
import { onlyDropsFinalizers } from "../common/review.ts";
import { management, rancherRule } from "../rules.ts";
import { DIRECTORIES } from "./directories.ts";

const providerShape = shape.object({ type: shape.string, enabled: shape.boolean });

export default definePlugin({
  rules: [rancherRule(management("authconfigs"), "validate", ["CREATE", "UPDATE"], { scope: "Cluster" })],

  validate(request, { deny }) {
    const { type, enabled } = expectShape(providerShape, request.object, "object", 500);
    const directory = DIRECTORIES.get(type ?? "");
    if (!enabled || !directory || onlyDropsFinalizers(request)) return;
    const config = expectShape(directory.form, request.object);
    if (!Array.isArray(config.servers) || config.servers.length === 0)
      deny("must name a server", { code: 400, field: "servers" });
    for (const [field, faultOf] of directory.syntax) {
      const text = config[field];
      const fault = typeof text === "string" && text !== "" && faultOf(text);
      if (fault) deny(fault, { code: 400, field });
    }
  },
});
