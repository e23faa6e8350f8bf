// Runs Kubernetes' own policies for a test, and tells the result in Kyverno's words.
import { ruleSelects } from "../../admission/selecting.ts";
import { cloneJson, isObject } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { PASSED, skipped } from "../../policies/kyverno/finding.ts";
import type { Mutated } from "../../policies/kyverno/mutating.ts";
import type { Context } from "../../sdk/context.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { ruleMatches } from "../../sdk/rule-matching.ts";
import { surroundingsOf, type World } from "./world.ts";

/** One binding, made to refuse. Only an error tells the two apart. */
export interface Bound {
  readonly strict: Plugin;
  readonly forgiving: Plugin;
}

const withSpec = (document: StoredObject, changes: object) => ({
  ...document,
  spec: { ...(isObject(document.spec) && document.spec), ...changes },
});

/** Kyverno's runner takes a rule that names no operation. */
function withOperations({ spec }: StoredObject): unknown {
  const constraints = isObject(spec) ? spec.matchConstraints : undefined;
  if (!isObject(constraints) || !Array.isArray(constraints.resourceRules)) return constraints;
  const resourceRules = constraints.resourceRules.map((rule: object) => ({ operations: ["*"], ...rule }));
  return { ...constraints, resourceRules };
}

export function bind(documents: readonly StoredObject[], make: (documents: StoredObject[]) => Plugin): Bound {
  const [binding, policy, ...definitions] = documents as [StoredObject, StoredObject, ...StoredObject[]];
  const refusing = policy.kind?.startsWith("Validating") ? withSpec(binding, { validationActions: ["Deny"] }) : binding;
  const matchConstraints = withOperations(policy);
  const under = (failurePolicy: string) =>
    make([refusing, withSpec(policy, { failurePolicy, matchConstraints }), ...definitions]);
  return { strict: under("Fail"), forgiving: under("Ignore") };
}

async function call(plugin: Plugin, given: AdmissionRequest, world: World): Promise<Mutated> {
  const [request, built] = [cloneJson(given), new Map<unknown, unknown>()];
  let finding: Mutated = PASSED;
  const nothing = () => undefined;
  const context: Partial<Context> = {
    ...surroundingsOf(world, plugin.reads),
    deny: (message) => void (finding = { result: "fail", message }),
    skip: (message) => void (finding = finding.result === "fail" ? finding : skipped(message)),
    once: <T>(build: (request: AdmissionRequest) => T) =>
      (built.has(build) ? built : built.set(build, build(request))).get(build) as T,
    audit: nothing,
    report: nothing,
  };
  await plugin[plugin.mutate ? "mutate" : "validate"]?.(request, context as Context);
  return plugin.mutate && request.object && finding.result === "pass"
    ? { ...finding, object: request.object }
    : finding;
}

/** `undefined` if its rules do not match. */
export async function runBound({ strict, forgiving }: Bound, request: AdmissionRequest, world: World) {
  const lookUp = (name: string) =>
    world.objects.find((it) => it.kind === "Namespace" && it.metadata.name === name) ?? { metadata: { name } };
  if (!strict.rules.some((rule) => ruleMatches(rule, request) && ruleSelects(rule, request, lookUp))) return undefined;
  const finding = await call(strict, request, world);
  const isError =
    finding.result === "fail" && ("mutate" in strict || (await call(forgiving, request, world)).result !== "fail");
  return isError ? { ...finding, result: "error" as const } : finding;
}
