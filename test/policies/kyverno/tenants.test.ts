import { expect, test } from "vitest";
import plugin, { ValidatingPolicy } from "../../../src/policies/kyverno/validating.ts";
import { configMap } from "../../simulator/support.ts";
import { around, check, creating, mutating, on, patching, SETTINGS, testerWith, validating } from "./support.ts";

const EVERYTHING = { matchConstraints: on("*", { group: "*", operations: ["*"] }) };
const namespace = (name) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
const objects = [configMap("mine"), configMap("theirs", {}, { namespace: "blog" }), namespace("blog")];

test("it judges its own namespace alone, and is registered for no more", async () => {
  const document = validating("shop/p", "", "false", EVERYTHING);
  const tester = await testerWith([document]);
  const allowed = async (object) => (await tester.review(object)).allowed;
  expect(await Promise.all([...objects, namespace("shop")].map(allowed))).toEqual([false, true, true, true]);
  expect(plugin([document], SETTINGS).rules).toMatchObject([
    { scope: "Namespaced", namespaceSelector: { matchExpressions: [{ operator: "In", values: ["shop"] }] } },
  ]);
});

test.each([
  ["resource.List('v1', 'configmaps').items.map(c, c.metadata.name) == ['mine']", "pass"],
  ["resource.Get('v1', 'configmaps', 'mine') != null", "pass"],
  ["resource.Get('v1', 'configmaps', 'theirs') != null", "error"],
  ["resource.Get('v1', 'configmaps', '../../blog/configmaps/theirs') != null", "error"],
  ["resource.Get('v1/namespaces/blog', 'configmaps', 'theirs') != null", "error"],
  ["resource.Get('v1', 'namespaces', 'blog') != null", "error"],
  ["resource.List(resource.ToGVR('v1', 'Namespace')) != null", "error"],
  ["resource.Get('v1', 'services/proxy', 'a') != null", "error"],
])("%s is a %s", async (expression, result) => {
  expect((await check(expression, { name: "shop/p", objects })).result).toBe(result);
});

test.each([
  ["resource.Get('v1', 'configmaps', 'blog', 'theirs')", /no matching overload/],
  ["http.Get('https://example.com')", /nothing outside its namespace/],
  ["http.Client('').Get('https://example.com')", /nothing outside its namespace/],
  ["image.GetMetadata('example.com/a')", /nothing outside its namespace/],
  ["resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews', {})", /nothing outside its namespace/],
  [`'${"a".repeat(70_000)}'`, /at most 64 KiB/],
])("one that needs more does not load (%#)", (call, message) => {
  const settings = { ...SETTINGS, httpHosts: ["example.com"] };
  expect(() => plugin([validating("shop/p", "pods", `${call} != null`)], settings)).toThrow(message);
});

test("its watches are of its own namespace", () => {
  const { reads } = plugin([validating("shop/p", "pods", "resource.List('v1', 'configmaps') != null")], SETTINGS);
  expect(reads["v1/configmaps"].namespaces).toEqual(["shop"]);
});

test.each([
  [patching("op: 'replace', path: '/metadata/namespace', value: 'blog'"), /kind or namespace/],
  [patching(...Array.from({ length: 40 }, (_, at) => `op: 'copy', from: '', path: '/c${at}'`)), /may copy at most/],
])("a mutation cannot move an object or blow it up (%#)", async (mutation, message) => {
  const tester = await testerWith([mutating("shop/p", "configmaps", [mutation])]);
  expect((await tester.review(configMap("c"))).message).toMatch(message);
});

test("a namespace's policies share one budget in a review, which the cluster's do not draw on", () => {
  const costly = "lists.range(200).all(a, lists.range(300).all(b, a + b >= 0))";
  const request = creating(configMap("c"));
  const resultOf = (name) => {
    const compiled = new ValidatingPolicy([validating(name, "configmaps", costly)], SETTINGS);
    return compiled.validate(request, around(compiled)).result;
  };
  const results = Array.from({ length: 12 }, (_, at) => resultOf(`shop/p${at}`));
  expect([results[0], results.at(-1), resultOf("cluster")]).toEqual(["pass", "error", "pass"]);
});

test("it may wait only so often", async () => {
  const reads = "lists.range(20).all(n, resource.List('v1', 'secrets', {'n': string(n)}) != null)";
  expect((await check(reads, { name: "shop/p" })).message).toContain("at most 16 answers");
  expect((await check(reads.replace("{", "'shop', {"))).result).toBe("pass");
});

test.each([
  ["shop/p", "*", true],
  ["shop/p", "wgpolicyk8s.io", true],
  ["p", "*", true],
  ["p", "wgpolicyk8s.io", false],
])("the policy %s on the group %s lets reports be written: %s", async (name, group, allowed) => {
  const matchConstraints = on("*", { group });
  matchConstraints.resourceRules[0].apiVersions = ["*"];
  const tester = await testerWith([validating(name, "", "false", { matchConstraints })]);
  const report = { apiVersion: "wgpolicyk8s.io/v1alpha2", kind: "PolicyReport", metadata: { name: "a" } };
  expect((await tester.review(report, { namespace: "shop" })).allowed).toBe(allowed);
});
