import { expect, test } from "vitest";
import { admit } from "../../src/simulator/admit.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";
import { ANY_CREATE, configMap, deployment, engineWith, ON_MAPS, READS_MAPS } from "./support.ts";

const labelling = (key, value, rule) =>
  pluginSource(`mutate({ object }) { (object.metadata.labels ??= {}).${key} = ${value}; }`, rule);
const outcomes = ({ trace }) =>
  trace.map(({ phase, plugin, outcome, reason }) => [phase, plugin, outcome, reason].filter(Boolean).join(" "));

test("finds resource and scope from the table of kinds, a CRD or the plugins' declarations", async () => {
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "mice.example.com" },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Mouse", plural: "mice" },
      versions: [{ name: "v1" }],
    },
  };
  const reads = `reads: { geese: { apiVersion: "example.com/v1", kind: "Goose", resource: "geese" } }, validate() {}`;
  const engine = await engineWith({ state: [crd], plugins: { reader: pluginSource(reads) } });
  const placeOf = async (apiVersion, kind, metadata) => {
    const { request } = await admit(
      engine,
      { apiVersion, kind, metadata: { name: "x", ...metadata } },
      { namespace: "shop" },
    );
    return [request.resource.resource, request.namespace, request.object.metadata.namespace];
  };
  expect(await placeOf("v1", "Endpoints")).toEqual(["endpoints", "shop", "shop"]);
  expect(await placeOf("networking.k8s.io/v1", "Ingress", { namespace: "own" })).toEqual(["ingresses", "own", "own"]);
  expect(await placeOf("v1", "Namespace")).toEqual(["namespaces", "x", undefined]);
  expect(await placeOf("example.com/v1", "Mouse", { namespace: "own" })).toEqual(["mice", undefined, undefined]);
  expect(await placeOf("example.com/v1", "Goose")).toEqual(["geese", "shop", "shop"]);
  expect(await placeOf("constructor/v1", "Policy")).toEqual(["policies", "shop", "shop"]);
});

test.each([
  ["v1", "pod"],
  ["v1", "Deployment"],
  ["apps/v1beta2", "Deployment"],
  ["extensions/v1beta1", "Ingress"],
  ["networking.k8s.io/v1", "Networkpolicy"],
])("%s %s does not pass for a custom resource", async (apiVersion, kind) => {
  await expect(admit(await engineWith({}), pod("x", { apiVersion, kind }))).rejects.toThrow(
    `no kind ${kind} in ${apiVersion}`,
  );
});

test.each([
  ["alice", ["dev"], ["dev", "system:authenticated"]],
  ["system:serviceaccount:a:b", [], ["system:serviceaccounts", "system:serviceaccounts:a", "system:authenticated"]],
  ["system:anonymous", [], ["system:unauthenticated"]],
])("adds the groups that authentication gives %s", async (user, groups, all) => {
  const { request } = await admit(await engineWith({}), pod(), { user, groups });
  expect(request.userInfo).toEqual({ username: user, groups: all });
});

test("validators see the mutated object with its generated name, and the input is left alone", async () => {
  const seen = pluginSource(`validate({ name, object }, { warn }) { warn(name + " " + object.metadata.labels.a); }`);
  const engine = await engineWith({ plugins: { seen, a: labelling("a", `object.metadata.name ?? "nameless"`) } });
  const manifest = pod("", { metadata: { generateName: "web-" } });
  const before = structuredClone(manifest);
  const { warnings, patch } = await admit(engine, manifest);
  expect(warnings).toEqual(["web-xxxxx nameless"]);
  expect(patch).toEqual([{ op: "add", path: "/metadata/labels", value: { a: "nameless" } }]);
  expect(manifest).toEqual(before);
});

test.each([
  ["IfNeeded", "later"],
  ["Never", "unseen"],
])("under reinvocationPolicy %s a mutator ends with %s", async (reinvocationPolicy, label) => {
  const first = labelling("copy", `object.metadata.labels.b ?? "unseen"`, { reinvocationPolicy });
  const engine = await engineWith({ plugins: { first, second: labelling("b", `"later"`, { timeoutSeconds: 5 }) } });
  expect((await admit(engine, pod())).object.metadata.labels.copy).toBe(label);
});

test("a workload is allowed while the pod that its controller would create is not", async () => {
  const refuse = pluginSource(`validate({ userInfo }, { deny }) { deny(userInfo.username); }`);
  const admission = await admit(await engineWith({ plugins: { refuse } }), deployment("web", pod().spec), {
    user: "alice",
  });
  expect(admission.allowed).toBe(true);
  expect(admission.pod).toMatchObject({
    allowed: false,
    plugin: "refuse",
    message: "system:serviceaccount:kube-system:replicaset-controller",
  });
});

test("an AdmissionReview is judged as it stands", async () => {
  const engine = await engineWith({ plugins: { a: labelling("a", `String(object.spec.dnsPolicy)`) } });
  const { object } = await admit(engine, admissionReview(admissionRequest({ object: pod() })));
  expect(object.metadata.labels).toEqual({ a: "undefined" });
  await expect(admit(engine, admissionReview({}))).rejects.toThrow("request.uid is missing");
});

test("apply removes what the last apply set, and keeps what others have added", async () => {
  const last = configMap("c", { dropped: "1", kept: "1" });
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(last) };
  const stored = configMap("c", { ...last.data, theirs: "1" }, { resourceVersion: "7", annotations });
  const engine = await engineWith({ state: [stored, configMap("by-hand", { dropped: "1" })] });
  const dataAfter = async (name, operation) =>
    (await admit(engine, configMap(name, { kept: "2" }), { operation })).object.data;
  expect(await dataAfter("c", "APPLY")).toEqual({ kept: "2", theirs: "1" });
  expect(await dataAfter("c", "UPDATE")).toEqual({ kept: "2" });
  expect(await dataAfter("by-hand", "APPLY")).toEqual({ kept: "2" });
  await expect(dataAfter("absent", "UPDATE")).rejects.toThrow("there is no ConfigMap shop/absent to update");
});

test("a plugin that throws or never answers is a fault, not a refusal by rule", async () => {
  const odd = pluginSource(
    `validate({ name }) { if (name === "throws") throw new Error("oops"); return new Promise(() => {}); }`,
  );
  const engine = await engineWith({ plugins: { odd } });
  expect(await admit(engine, pod("throws"))).toMatchObject({ allowed: false, code: 500, fault: "error" });
  expect(await admit(engine, pod("hangs"), { timeoutMs: 20 })).toMatchObject({
    allowed: false,
    code: 504,
    fault: "timeout",
  });
});

test("the trace says why each plugin did not decide", async () => {
  const refusing = (rule) => pluginSource(`validate(_, { deny }) { deny("no"); }`, rule);
  const elsewhere = { matchLabels: { a: "b" } };
  const engine = await engineWith({
    state: [namespace("shop")],
    config: { exemptions: [{ reason: "migration", plugins: ["exempt"], namespaces: ["shop"] }] },
    plugins: {
      maps: refusing(ON_MAPS),
      labelled: refusing({ objectSelector: elsewhere }),
      placed: refusing({ namespaceSelector: elsewhere }),
      exempt: refusing(),
      trial: { source: refusing(), mode: "audit" },
      strict: refusing(ANY_CREATE),
      late: refusing(),
    },
  });
  expect(outcomes(await admit(engine, pod(), { explain: true }))).toEqual([
    "validate maps skipped no rule matches",
    "validate labelled skipped its objectSelector does not match",
    "validate placed skipped its namespaceSelector does not match",
    "validate exempt exempted migration",
    "validate trial audited would refuse: no",
    "validate strict refused no",
    "validate late skipped strict had already refused",
  ]);
});

test("the trace shows a profile's skip", async () => {
  const engine = await engineWith({ config: { profiles: ["openshift"] }, state: [namespace("kube-system")] });
  const spared = pod("web", { metadata: { name: "web", namespace: "kube-system" } });
  expect(outcomes(await admit(engine, spared, { explain: true }))).toContain(
    "mutate security.openshift.io/SecurityContextConstraint skipped its profile spares this namespace",
  );
});

test("the trace shows reads, also those behind a cached derived value, and changes", async () => {
  const counter = `const count = ({ maps }) => maps.list("shop").length; ${pluginSource(`${READS_MAPS},
    mutate({ object }, { cluster, derive }) { cluster.maps.get("b", "shop"); object.spec.priority = derive(count); }`)}`;
  const engine = await engineWith({ plugins: { counter }, state: [configMap("a")] });
  await admit(engine, pod());
  expect((await admit(engine, pod(), { explain: true })).trace).toEqual([
    {
      plugin: "counter",
      phase: "mutate",
      outcome: "changed",
      reads: ['maps.get("b", "shop"): not found', 'maps.list("shop"): 1 found'],
      writes: [],
      changes: [{ op: "replace", path: "/spec/priority", value: 1 }],
      milliseconds: expect.any(Number),
    },
  ]);
});
