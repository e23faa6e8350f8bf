import { rmSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { readDocuments } from "../../../src/documents/read.ts";
import { checkKyvernoTest } from "../../../src/simulator/kyverno-test/suite.ts";
import { applying, mutating, on, policy, validating } from "../../policies/kyverno/support.ts";
import { folderWith, runSluice } from "../../support/gateway.ts";
import { configMap, documents } from "../support.ts";

const FILE = ".checks/kyverno-test.yaml";
const LABEL = applying('Object{metadata: Object.metadata{labels: {"seen": "yes"}}}');
const labelled = (name, seen = "yes") => configMap(name, {}, { labels: { seen } });
const onMaps = (expression, spec) => validating("p", "configmaps", expression, spec);

/** By default the policy `p` is to pass the ConfigMap `c`. */
function project(policies, { result, files = {}, ...rest } = {}) {
  const results = [{ policy: "p", resources: ["c"], result: "pass", ...result }];
  const own = Object.entries(files).map(([name, it]) => [`.checks/${name}`, documents(...[it].flat())]);
  const folder = folderWith({
    "policies.yaml": documents(...[policies].flat()),
    ".checks/objects.yaml": documents(configMap("c"), configMap("d")),
    [FILE]: { kind: "Test", policies: ["../policies.yaml"], resources: ["objects.yaml"], results, ...rest },
    ...Object.fromEntries(own),
  });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function faultsOf(...given) {
  const [document] = await readDocuments(`${project(...given)}/${FILE}`);
  return (await checkKyvernoTest(document)).flatMap(({ faults }) => faults).join("\n");
}

const native = (kind, spec) => ({ apiVersion: "admissionregistration.k8s.io/v1", kind, metadata: { name: "p" }, spec });
const vap = (expression, spec) =>
  native("ValidatingAdmissionPolicy", { matchConstraints: on("configmaps"), validations: [{ expression }], ...spec });
const cloning = policy("GeneratingPolicy", "p", {
  matchConstraints: on("configmaps"),
  generate: [{ expression: "generator.Apply('blog', [object])" }],
});
const cloned = (data) => ({
  result: { generatedResource: "made.yaml" },
  files: { "made.yaml": configMap("c", data, { namespace: "blog" }) },
});
const patched = (object) => ({ result: { patchedResources: "patched.yaml" }, files: { "patched.yaml": object } });

test("the command finds the file in a hidden folder, and counts each resource of a result", async () => {
  const cwd = project(onMaps("object.metadata.name == 'c'"), { result: { resources: ["shop/c", "d"] } });
  const { code, stdout } = await runSluice(["test"], { cwd }).ended;
  expect(stdout).toContain("FAIL  p: d: pass\n        .checks/kyverno-test.yaml:1: expected pass, got fail: no");
  expect([code, stdout.split("\n").at(-2)]).toEqual([1, "1 passed, 1 failed"]);
});

describe("it passes with", () => {
  const cases = {
    "a key in another case": [onMaps("true"), { result: { isVALIDATINGPolicy: true } }],
    "no resources named": [onMaps("true"), { result: { resources: undefined } }],
    "an error": [onMaps("object.missing"), { result: { result: "error" } }],
    "a skip for another kind": [validating("p", "secrets", "false"), { result: { result: "skip" } }],
    "an operation": [
      onMaps("object == null && oldObject != null", { matchConstraints: on("configmaps", { operations: ["DELETE"] }) }),
      { result: { operation: "DELETE" } },
    ],
    values: [
      onMaps("namespaceObject.metadata.labels.a == 'b' && request.operation == 'UPDATE'"),
      {
        values: {
          globalValues: { "request.operation": "UPDATE" },
          namespaceSelector: [{ name: "shop", labels: { a: "b" } }],
        },
      },
    ],
    "a user": [
      onMaps("request.userInfo.username == 'kim'"),
      { userinfo: "user.yaml", files: { "user.yaml": { userInfo: { username: "kim" } } } },
    ],
    "a context": [
      onMaps("resource.Get('v1', 'configmaps', 'shop', 'e').data.a == image.GetMetadata('web').tag"),
      {
        context: "c.yaml",
        files: {
          "c.yaml": { spec: { resources: [configMap("e", { a: "1" })], images: [{ image: "web", tag: "1" }] } },
        },
      },
    ],
    mocks: [
      onMaps("http.Get('https://example.com/a').body.n == globalContext.Get('g', 'first')"),
      {
        apiCallResponses: [{ url: "https://example.com/a", response: { body: { n: 1 } } }],
        globalContextEntries: [
          { name: "g", data: { all: [1, 2] }, fieldPath: "all", projections: [{ name: "first", path: "[0]" }] },
        ],
      },
    ],
    "an exception": [
      onMaps("false"),
      {
        exceptions: ["e.yaml"],
        files: {
          "e.yaml": policy("PolicyException", "any/e", { policyRefs: [{ kind: "ValidatingPolicy", name: "p" }] }),
        },
        result: { result: "skip" },
      },
    ],
    "a payload": [
      onMaps("object.n == 1", { evaluation: { mode: "JSON" } }),
      { jsonPayloads: ["./a.json"], files: { "a.json": { n: 1 } }, result: { resources: ["a.json"] } },
    ],
    "a validator that sees a mutation": [[onMaps("has(object.metadata.labels)"), mutating("m", "configmaps", [LABEL])]],
    "a patched object": [mutating("p", "configmaps", [LABEL]), patched(labelled("c"))],
    "a target": [
      mutating("p", "configmaps", [LABEL], {
        evaluation: { mutateExisting: { enabled: true } },
        targetMatchConstraints: { expression: "resource.Get('v1', 'configmaps', 'shop', 't')" },
      }),
      {
        targetResources: ["t.yaml"],
        files: { "t.yaml": configMap("t"), "patched.yaml": labelled("t") },
        result: { resources: ["t"], patchedResources: "patched.yaml" },
      },
    ],
    "a generated object": [cloning, cloned({})],
    "an unbound admission policy": [vap("false"), { result: { result: "fail" } }],
    "an admission policy's error": [vap("object.missing == 1"), { result: { result: "error" } }],
    parameters: [
      [
        vap("params.data.a == '1'", { paramKind: { apiVersion: "v1", kind: "ConfigMap" } }),
        native("ValidatingAdmissionPolicyBinding", {
          policyName: "p",
          validationActions: ["Audit"],
          paramRef: { name: "e" },
        }),
      ],
      { paramResources: ["e.yaml"], files: { "e.yaml": configMap("e", { a: "1" }) } },
    ],
    "a mutating admission policy": [
      native("MutatingAdmissionPolicy", { matchConstraints: on("configmaps"), mutations: [LABEL] }),
      patched(labelled("c")),
    ],
  };
  test.each(Object.keys(cases))("%s", async (name) => {
    expect(await faultsOf(...cases[name])).toBe("");
  });
});

test.each([
  [
    'metadata.labels.seen: expected "no", got "yes"',
    mutating("p", "configmaps", [LABEL]),
    patched(labelled("c", "no")),
  ],
  ["patched.yaml has no ConfigMap shop/c", mutating("p", "configmaps", [LABEL]), patched(labelled("d"))],
  ["the generated ConfigMap blog/c: data: expected", cloning, cloned({ a: "1" })],
  ["it generates nothing", onMaps("true"), cloned({})],
  ["matchConstraints leave it out", validating("p", "secrets", "true"), {}],
  ["hold no resource x", onMaps("true"), { result: { resources: ["x"], result: "skip" } }],
  ["hold no policy q", onMaps("true"), { result: { policy: "q", result: "skip" } }],
  [
    "does not run the kind ClusterPolicy",
    { ...onMaps("true"), apiVersion: "kyverno.io/v1", kind: "ClusterPolicy" },
    { result: { result: "skip" } },
  ],
  ["there is no function unknown", onMaps("unknown()"), { result: { result: "error" } }],
  ["apiCallResponses has no answer", onMaps("http.Get('https://example.com').ok"), { result: { result: "error" } }],
])("it fails and says: %s", async (message, policies, rest) => {
  expect(await faultsOf(policies, rest)).toContain(message);
});

test("an unknown key is named with its line", async () => {
  await expect(faultsOf(onMaps("true"), { result: { patched: "a" } })).rejects.toThrow(
    /yaml:1: results\[0\].patched: unknown key/,
  );
});

test("a Secret's value is not printed", async () => {
  const secret = (word) => ({ apiVersion: "v1", kind: "Secret", metadata: { name: "c" }, stringData: { word } });
  const files = { "s.yaml": secret("marzipan"), "patched.yaml": secret("liquorice") };
  const quoting = validating("p", "secrets", {
    expression: "false",
    messageExpression: "'is ' + object.stringData.word",
  });
  expect(await faultsOf(quoting, { resources: ["s.yaml"], files })).toMatch(/got fail: is \(hidden\)$/);
  const faults = await faultsOf(mutating("p", "secrets", []), { ...patched(), resources: ["s.yaml"], files });
  expect(faults).toMatch(/stringData.word differs$/);
});
