// Whether the config lets a policy act on an object: its modes, exemptions and `webhook` settings count as in a review.
import { withSettings } from "../../admission/policy.ts";
import { reasonOf } from "../../admission/result.ts";
import { planRoutes } from "../../admission/routes.ts";
import type { Engine, PlannedLink } from "../../engine/engine.ts";
import { review } from "../../engine/local.ts";
import { compileConditionsOf } from "../../plan/conditions.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { isNamespaceObject } from "../../sdk/rule-matching.ts";
import type { Home } from "../jobs/job.ts";

const EVERYTHING: Rule = { apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["*"] };

export type Gate = (request: AdmissionRequest) => Promise<boolean>;

async function routesFor(link: PlannedLink): Promise<Engine["routes"]> {
  const rules = withSettings([EVERYTHING], link.webhook);
  const conditions = await compileConditionsOf({ ...link, rules });
  const standIn: PlannedLink = {
    ...link,
    rules,
    phases: ["validate"],
    workloads: "off",
    plugin: { rules, validate: () => undefined },
    // A stored object has no requester, who could be allowed anything.
    testConditions:
      conditions && ((rule, request) => conditions.get(rule.matchConditions)?.(request, async () => false)),
  };
  return new Map(planRoutes([standIn]).map((route) => [route.path, route]));
}

export function gateOf(link: PlannedLink, engineNow: () => Engine, { ownNamespace }: Home): Gate {
  let routes: ReturnType<typeof routesFor> | undefined;
  return async (request) => {
    const namespace = isNamespaceObject(request) ? request.name : request.namespace;
    if (ownNamespace !== undefined && namespace === ownNamespace) return false;
    const engine = { ...engineNow(), routes: await (routes ??= routesFor(link)) };
    const { results } = await review(engine, "/validate", { ...request, namespace }, {});
    const failed = results.find(({ outcome }) => outcome === "failed");
    if (failed) throw new Error(reasonOf(failed));
    return results.some(({ outcome, policy }) => outcome === "passed" && policy.mode === "enforce");
  };
}
