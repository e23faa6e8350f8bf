import { describe, expect, test } from "vitest";
import plugin from "../../../src/policies/kyverno/validating.ts";
import { configMap, deployment } from "../../simulator/support.ts";
import { CONTAINERS, on, pod, policy, SETTINGS, testerWith, validating } from "./support.ts";

const NO_HOST_PID = "!object.spec.?hostPID.orValue(false)";

describe("actions", () => {
  test("it denies by default, with the first validation that is false", async () => {
    const validations = [
      { expression: "true" },
      { expression: "false", message: "plain", messageExpression: "'not ' + object.metadata.name" },
      { expression: "false", message: "later" },
    ];
    const tester = await testerWith([validating("p", "configmaps", "", { validations })]);
    expect(await tester.review(configMap("c"))).toMatchObject({ allowed: false, code: 400, plugin: "vpol/p" });
    expect((await tester.review(configMap("c"))).message).toMatch(/not c$/);
  });

  test.each([
    [{ validationActions: ["Audit"] }, 0],
    [{ validationActions: ["Warn"] }, 1],
    [{ validationActions: ["Deny"], evaluation: { admission: { enabled: false } } }, 0],
  ])("under %j it admits, and cannot block while Sluice is down", async (spec, warnings) => {
    const document = validating("p", "configmaps", "false", spec);
    const result = await (await testerWith([document])).review(configMap("c"));
    expect(result.allowed).toBe(true);
    expect(result.warnings).toHaveLength(warnings);
    expect(plugin([document], SETTINGS).rules[0].failurePolicy).toBe("Ignore");
  });

  test.each([
    ["Fail", "object.missing", "true", false],
    ["Ignore", "object.missing", "false", true],
    ["Ignore", "true", "object.missing", false],
    ["Fail", "object.metadata.name", "true", false],
    ["Fail", "true", "object.metadata.name", false],
  ])("under %s, the condition %s and the validation %s admit: %s", async (failurePolicy, condition, rule, allowed) => {
    const matchConditions = [{ name: "c", expression: condition }];
    const tester = await testerWith([validating("p", "configmaps", rule, { failurePolicy, matchConditions })]);
    expect((await tester.review(configMap("c"))).allowed).toBe(allowed);
  });

  test("no policy judges the removal of one, or its own mending", async () => {
    const matchConstraints = on("*", { group: "*", operations: ["*"] });
    const all = validating("all", "", "false", { matchConstraints });
    const [other, tester] = [validating("other", "pods", "true"), await testerWith([all])];
    expect((await tester.review(other, { operation: "DELETE" })).allowed).toBe(true);
    expect((await tester.review(all, { oldObject: all })).allowed).toBe(true);
    expect((await tester.review(other)).allowed).toBe(false);
  });
});

describe("autogen", () => {
  const bad = deployment("web", { ...CONTAINERS, hostPID: true });
  const cronJob = {
    ...bad,
    apiVersion: "batch/v1",
    kind: "CronJob",
    spec: { schedule: "* * * * *", jobTemplate: { spec: { template: bad.spec.template } } },
  };

  test.each([NO_HOST_PID, "!object.?spec.?hostPID.orValue(false)", "!has(object['spec'].hostPID)"])(
    "%s judges a workload's template",
    async (expression) => {
      const tester = await testerWith([validating("p", "pods", expression)]);
      expect((await tester.review(bad)).allowed).toBe(false);
      expect((await tester.review(cronJob)).allowed).toBe(false);
      expect((await tester.review(deployment("web", CONTAINERS))).allowed).toBe(true);
    },
  );

  test("the template has the workload's name, namespace and kind, and its own labels", async () => {
    const messageExpression =
      "[object.kind, object.metadata.namespace, object.metadata.name, object.metadata.labels.name].join(' ')";
    const tester = await testerWith([validating("p", "pods", { expression: "false", messageExpression })]);
    expect((await tester.review(bad)).message).toContain("Deployment shop web web");
  });

  test.each([
    [{ autogen: { podControllers: { controllers: ["cronjobs", "unknown"] } } }, ["pods", "cronjobs"]],
    [{ autogen: { podControllers: { controllers: [] } } }, ["pods"]],
    [{ matchConstraints: on("pods", { objectSelector: { matchLabels: { a: "b" } } }) }, ["pods"]],
  ])("with %j the rules are for %j", (spec, resources) => {
    const { rules } = plugin([validating("p", "pods", "true", spec)], SETTINGS);
    expect(rules.flatMap((it) => it.resources)).toEqual(resources);
  });
});

describe("exceptions", () => {
  const exception = (name, spec) =>
    policy("PolicyException", name, { policyRefs: [{ kind: "ValidatingPolicy", name: "p" }], ...spec });
  const when = (expression) => ({ matchConditions: [{ name: "c", expression }] });

  test.each([
    ["sluice/e", when("object.metadata.name == 'web'"), true],
    ["sluice/e", when("object.metadata.name == 'other'"), false],
    ["sluice/e", when("object.missing"), false],
    ["shop/e", {}, false],
    ["sluice/e", { expiresAt: "2020-01-01T00:00:00Z" }, false],
    ["sluice/e", { expiresAt: "2999-01-01T00:00:00Z" }, true],
    ["sluice/e", { policyRefs: [{ kind: "MutatingPolicy", name: "p" }] }, false],
  ])("%s with %j excepts: %s", async (name, spec, allowed) => {
    const tester = await testerWith([validating("p", "pods", NO_HOST_PID), exception(name, spec)]);
    expect((await tester.review(pod({ hostPID: true }))).allowed).toBe(allowed);
  });

  test("one with images lets the policy run, and read them", async () => {
    const allowed = validating("p", "pods", "object.spec.containers.all(c, c.image in exceptions.allowedImages)");
    const tester = await testerWith([allowed, exception("sluice/e", { images: ["example.com/web:1"] })]);
    expect((await tester.review(pod())).allowed).toBe(true);
    expect((await tester.review(pod({ containers: [{ name: "a", image: "other" }] }))).allowed).toBe(false);
  });

  test("one that does not compile is at fault, and its policy is not", async () => {
    const documents = [validating("p", "pods", "false"), exception("sluice/e", when("("))];
    expect(plugin(documents, SETTINGS).rules).not.toEqual([]);
    await expect(testerWith(documents)).rejects.toThrow(/policies.yaml:3:\d+: PolicyException sluice\/e/);
  });
});

describe("reads", () => {
  const readsOf = (expression, name = "p") => plugin([validating(name, "pods", expression)], SETTINGS).reads;

  test("a kind that the text names is watched, in the namespace that it names", () => {
    expect(readsOf("resource.Get('v1', 'configmaps', 'shop', 'c') != null")["v1/configmaps"]).toMatchObject({
      kind: "ConfigMap",
      namespaces: ["shop"],
    });
    const byKind = "resource.list(resource.toGVR('apps/v1', 'Deployment'), request.namespace) != null";
    expect(readsOf(byKind)["apps/v1/deployments"]).toMatchObject({ kind: "Deployment", namespaces: undefined });
  });

  test("Secrets are never watched", () => {
    const read = readsOf("resource.Get('v1', 'secrets', 'shop', 's') != null")["v1/secrets"];
    expect(read).toMatchObject({ watch: false, verbs: ["get"] });
  });

  test.each([
    ["resource.Get('v1', 'configmaps', 'shop', 'a').data.n == '1'", true],
    ["resource.Get('v1', 'config' + request.userInfo.username, 'shop', 'a').data.n == '1'", true],
    ["resource.Get('example.com/v1', 'widgets', 'shop', 'w').kind == 'Widget'", true],
    ["resource.Get('v1', 'configmaps', 'shop', 'absent') != null", false],
    ["resource.List('v1', 'configmaps', '').items.map(c, c.metadata.name) == ['b', 'a']", true],
    ["resource.List('v1', 'configmaps', '', {'team': 'x'}).items.map(c, c.metadata.name) == ['b']", true],
    ["namespaceObject.metadata.labels['kubernetes.io/metadata.name'] == 'shop'", true],
  ])("%s admits: %s", async (expression, allowed) => {
    const state = [
      configMap("a", { n: "1" }),
      configMap("b", {}, { namespace: "blog", labels: { team: "x" } }),
      { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w", namespace: "shop" } },
    ];
    const tester = await testerWith([validating("p", "pods", expression)], state);
    expect((await tester.review(pod(), { user: "maps" })).allowed).toBe(allowed);
  });

  test("a SubjectAccessReview is answered", async () => {
    const review =
      "{'spec': {'user': 'x', 'groups': request.userInfo.groups, 'resourceAttributes': {'verb': 'get', 'resource': 'pods'}}}";
    const asks = `resource.Post('authorization.k8s.io/v1', 'subjectaccessreviews', ${review}).status.allowed`;
    const tester = await testerWith([validating("p", "pods", asks)]);
    expect((await tester.review(pod(), { groups: ["system:masters"] })).allowed).toBe(true);
    expect((await tester.review(pod())).allowed).toBe(false);
  });
});

test.each([
  ["verifyImageSignatures('a', []) > 0", /there is no function verifyImageSignatures/],
  ["globalContext.Get('a') != null", /globalContext.Get, but Sluice keeps no GlobalContextEntry/],
  ["http.Get('https://example.com') != null", /http.Get, but kyverno.httpHosts lists no host/],
  ["resource.Post('v1', 'configmaps', 'shop', {}) != null", /nothing but a SubjectAccessReview/],
])("a policy that calls %s does not load", async (expression, message) => {
  await expect(testerWith([validating("p", "pods", expression)])).rejects.toThrow(message);
});
