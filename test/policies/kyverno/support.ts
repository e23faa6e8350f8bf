import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { requestFor } from "../../../src/policies/kyverno/objects.ts";
import { ValidatingPolicy } from "../../../src/policies/kyverno/validating.ts";
import { Kinds } from "../../../src/simulator/kyverno-test/kinds.ts";
import { surroundingsOf } from "../../../src/simulator/kyverno-test/world.ts";
import { openTester } from "../../../src/simulator/testing/tester.ts";
import { configMap, documents } from "../../simulator/support.ts";
import { folderWith } from "../../support/gateway.ts";

export const SETTINGS = { exceptionNamespaces: [], httpHosts: [] };

export const on = (resource, { group = "", operations = ["CREATE", "UPDATE"], ...rest } = {}) => ({
  resourceRules: [{ apiGroups: [group], apiVersions: [group === "*" ? "*" : "v1"], resources: [resource], operations }],
  ...rest,
});

/** A name such as `shop/rule` makes the kind's namespaced form. */
export function policy(kind, qualified, spec) {
  const [name, namespace] = qualified.split("/").reverse();
  const prefix = namespace && kind !== "PolicyException" ? "Namespaced" : "";
  return { apiVersion: "policies.kyverno.io/v1", kind: prefix + kind, metadata: { name, namespace }, spec };
}

export const validating = (name, resource, expression, spec = {}) =>
  policy("ValidatingPolicy", name, {
    matchConstraints: on(resource),
    validations: [typeof expression === "string" ? { expression, message: "no" } : expression],
    ...spec,
  });

export const patching = (...operations) => ({
  patchType: "JSONPatch",
  jsonPatch: { expression: `[${operations.map((it) => `JSONPatch{${it}}`).join()}]` },
});

export const applying = (expression) => ({ patchType: "ApplyConfiguration", applyConfiguration: { expression } });

export const mutating = (name, resource, mutations, spec = {}) =>
  policy("MutatingPolicy", name, { matchConstraints: on(resource), mutations, ...spec });

export const CONTAINERS = { containers: [{ name: "web", image: "example.com/web:1" }] };

export const pod = (spec = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", namespace: "shop" },
  spec: { ...CONTAINERS, ...spec },
});

/** The whole chain, with these in a file of `policies`. */
export function testerWith(policies, state = []) {
  const folder = folderWith({
    "sluice.json": { version: 1, policies: ["policies.yaml"] },
    "policies.yaml": documents(...policies),
  });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return openTester({ config: `${folder}/sluice.json`, state });
}

const kinds = new Kinds([]);

export const creating = (object) => requestFor(object, kinds.of(object), "CREATE");

export const around = (compiled, objects = []) => ({
  ...surroundingsOf({ kinds, objects, lacks: (what) => new Error(what) }, compiled.reads),
  outside: undefined,
});

/** The finding of a policy whose one validation this is. */
export async function check(expression, { name = "p", objects, settings = SETTINGS, spec } = {}) {
  const compiled = new ValidatingPolicy([validating(name, "configmaps", expression, spec)], settings);
  return compiled.validate(creating(configMap("c")), around(compiled, objects));
}
