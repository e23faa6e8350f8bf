import { RE2JS, RE2JSException } from "re2js";
import { definePlugin, expectShape, shape } from "../../../sdk/index.ts";
import { check, invalid, onlyDropsFinalizers } from "../common/review.ts";
import { rancherRule } from "../rules.ts";
import { jsonPathFault } from "./json-path.ts";

const POLICIES = { group: "auditlog.cattle.io", version: "v1", resource: "auditpolicies" };
const MAX_LEVEL = 3;

const policyShape = shape.object({
  spec: shape.object({
    verbosity: shape.object({ level: shape.integer }),
    filters: shape.list(shape.object({ action: shape.string, requestURI: shape.string })),
    additionalRedactions: shape.list(shape.object({ headers: shape.strings, paths: shape.strings })),
  }),
});

function expressionFault(expression: string): string | undefined {
  try {
    RE2JS.compile(expression);
    return undefined;
  } catch (error) {
    if (error instanceof RE2JSException) return `must be an RE2 regular expression: ${error.message}`;
    throw error;
  }
}

export default definePlugin({
  rules: [rancherRule(POLICIES, "validate", ["CREATE", "UPDATE"], { scope: "Cluster" })],

  validate(request) {
    if (onlyDropsFinalizers(request)) return;
    const { spec } = expectShape(policyShape, request.object, "object", 500);
    const level = spec?.verbosity?.level ?? 0;
    if (level < 0 || level > MAX_LEVEL) throw invalid("spec.verbosity.level", `must be from 0 to ${MAX_LEVEL}`);
    spec?.filters?.forEach(({ action, requestURI }, at) => {
      if (action !== "allow" && action !== "deny") throw invalid(`spec.filters[${at}].action`, "must be allow or deny");
      check(`spec.filters[${at}].requestURI`, expressionFault(requestURI ?? ""));
    });
    spec?.additionalRedactions?.forEach(({ headers, paths }, at) => {
      const field = `spec.additionalRedactions[${at}]`;
      headers?.forEach((header, index) => check(`${field}.headers[${index}]`, expressionFault(header)));
      paths?.forEach((path, index) => check(`${field}.paths[${index}]`, jsonPathFault(path)));
    });
  },
});
