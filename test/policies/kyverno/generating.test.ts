import { expect, test } from "vitest";
import { GeneratingPolicy } from "../../../src/policies/kyverno/generating.ts";
import { configMap } from "../../simulator/support.ts";
import { around, creating, on, pod, policy, SETTINGS } from "./support.ts";

const compile = (step, name = "p") =>
  new GeneratingPolicy(
    [policy("GeneratingPolicy", name, { matchConstraints: on("pods"), generate: [step] })],
    SETTINGS,
  );

function generate(step, { name, objects } = {}) {
  const compiled = compile(step, name);
  return compiled.generate(creating(pod()), around(compiled, objects));
}

const literal = (kind, apiVersion = "v1") =>
  `{'apiVersion': '${apiVersion}', 'kind': '${kind}', 'metadata': {'name': object.metadata.name}}`;
const template = (value) => ({ template: { interpolate: "cel", value } });

test("a namespaced object goes to the namespace given, and another to none", async () => {
  const { made } = await generate({
    expression: `generator.Apply('blog', [${literal("Secret")}, ${literal("Namespace")}])`,
  });
  expect(made.map(({ object }) => object.metadata)).toEqual([{ name: "web", namespace: "blog" }, { name: "web" }]);
});

test("a clone names its source, and loses what the server set and its owners", async () => {
  const objects = [configMap("c", { a: "1" }, { uid: "u", resourceVersion: "7", ownerReferences: [{ name: "o" }] })];
  const { made } = await generate(
    { expression: "generator.Apply('blog', [resource.List('v1', 'configmaps', 'shop')])" },
    { objects },
  );
  expect(made[0].object).toEqual(configMap("c", { a: "1" }, { namespace: "blog" }));
  expect(made[0].source).toEqual({ name: "c", namespace: "shop", uid: "u" });
});

test("a wait in the middle makes nothing twice", async () => {
  const expression = `generator.Apply('blog', [${literal("Secret")}]) && size(resource.List('v1', 'secrets', 'shop').items) == 0`;
  expect((await generate({ expression })).made).toHaveLength(1);
});

test("a template is filled in", async () => {
  const { made } = await generate(
    template(`
apiVersion: v1
kind: ConfigMap
metadata: {name: "for-(( object.metadata.name ))", namespace: (( request.namespace ))}
data: "(( {'size': string(size(':))'))} ))"
note: a \\(( b )) (( 1 + 1 ))`),
  );
  expect(made[0].object).toEqual({ ...configMap("for-web", { size: "3" }), note: "a (( b )) 2" });
});

test.each([
  ["a: (( 1", /no \)\) closes/],
  ["(( 'a' )): b", /expression in a key/],
  ["a: (( nothing ))", /there is no variable nothing/],
  ["- a", /one or more objects/],
  ["a: &a [*a]", /aliases/],
])("the template %s is refused", (value, message) => {
  expect(() => compile(template(value))).toThrow(message);
});

test.each([
  [{ expression: `generator.Apply([${literal("Secret")}])` }, "pass"],
  [{ expression: `generator.Apply('blog', [${literal("Secret")}])` }, "error"],
  [{ expression: `generator.Apply([${literal("ClusterRole", "rbac.authorization.k8s.io/v1")}])` }, "error"],
  [template("{apiVersion: v1, kind: Secret, metadata: {name: s}}"), "pass"],
  [template("{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: blog}}"), "error"],
  [template("{apiVersion: v1, kind: Secret, metadata: {name: ../../blog/secrets/s}}"), "error"],
])("for a namespaced policy, %j is a %s", async (step, result) => {
  const found = await generate(step, { name: "shop/p" });
  expect(found.result).toBe(result);
  expect(found.made?.map(({ object }) => object.metadata.namespace)).toEqual(result === "pass" ? ["shop"] : undefined);
});

test.each([
  [{ expression: `generator.Apply('a', ['x'].map(x, dyn(${literal("Secret")})))` }, ["secrets"], true],
  [
    { expression: "generator.Apply('a', resource.List('v1', 'configmaps', 'b').items.filter(c, true))" },
    ["configmaps"],
    true,
  ],
  [template("{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}"), ["networkpolicies"], true],
  [{ expression: `generator.Apply('a', [object, ${literal("Secret")}])` }, ["secrets"], false],
  [template("{apiVersion: v1, kind: (( object.kind ))}"), [], false],
])("%j makes %j, and that is all: %s", (step, resources, isComplete) => {
  const { kinds, ...rest } = compile(step).madeKinds;
  expect([kinds.map((it) => it.resource), rest.isComplete]).toEqual([resources, isComplete]);
});
