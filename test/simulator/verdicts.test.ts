// Offline, the cluster's verdict, or none: never a false pass.
import { expect, test } from "vitest";
import { admit } from "../../src/simulator/admit.ts";
import { replay, scratch } from "../recording/support.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { ANY_CREATE, configMap, deployment, documents, engineWith, ON_MAPS, sluice } from "./support.ts";

const refusing = (message, rule) => pluginSource(`validate(_, { deny }) { deny("${message}"); }`, rule);
const app = { containers: [{ name: "app", image: "app:1" }] };
const findingsIn = ({ json }) =>
  json.results.flatMap(({ name, findings }) =>
    findings.map((it) => `${name} ${it.result} ${it.plugin}: ${it.message}`),
  );

test("a version that only the cluster can convert is not judged, in any format", async () => {
  const rule = { apiGroups: ["autoscaling"], apiVersions: ["v2"], resources: ["horizontalpodautoscalers"] };
  const input = documents({ apiVersion: "autoscaling/v1", kind: "HorizontalPodAutoscaler", metadata: { name: "a" } });
  const review = (format, more) =>
    sluice(["review", "-o", format, "-"], { input, plugins: { cap: { source: refusing("no", rule), ...more } } });
  const [json, junit, tried] = await Promise.all([review("json"), review("junit"), review("json", { mode: "warn" })]);
  expect(json).toMatchObject({ code: 2, json: { results: [{ verdict: "unjudged", allowed: false, plugin: "cap" }] } });
  expect(junit.stdout).toMatch(/errors="1".*only the cluster can convert autoscaling\/v1/s);
  expect(tried).toMatchObject({
    code: 0,
    json: { results: [{ warnings: [expect.stringMatching(/^cap was not tried/)] }] },
  });
});

test.each([
  ["CronJob", "batch", "jobs", { jobTemplate: { spec: { template: { spec: app } } } }, "cronjob"],
  ["Deployment", "apps", "replicasets", { template: { spec: app } }, "deployment"],
  ["StatefulSet", "", "persistentvolumeclaims", { volumeClaimTemplates: [{ metadata: { name: "a" } }] }, "statefulset"],
])("what a %s makes on the way to its pod is judged, as its controller", async (kind, group, resource, spec, by) => {
  const engine = await engineWith({ plugins: { no: refusing("no", { apiGroups: [group], resources: [resource] }) } });
  const workload = { apiVersion: `${group || "apps"}/v1`, kind, metadata: { name: "a" }, spec };
  const username = `system:serviceaccount:kube-system:${by}-controller`;
  expect(await admit(engine, workload)).toMatchObject({
    allowed: true,
    pod: { allowed: false, request: { resource: { resource }, userInfo: { username } } },
  });
});

test("an audit judges the template of a workload that has no pods, but not of an old revision", async () => {
  const old = { ...deployment("old", app), kind: "ReplicaSet" };
  old.metadata.ownerReferences = [{ kind: "Deployment", name: "web", controller: true }];
  old.spec.replicas = 0;
  const setup = { plugins: { no: refusing("no pods") }, state: [deployment("web", app), old] };
  const audit = await sluice(["audit", "-o", "json"], setup);
  expect([audit.code, findingsIn(audit)]).toEqual([1, ["web fail no: its Pod: no pods"]]);
});

test("every policy's refusal is told, and --failures leaves out what is admitted", async () => {
  const plugins = { first: refusing("one", ON_MAPS), second: refusing("two", ON_MAPS) };
  const [audit, review] = await Promise.all([
    sluice(["audit", "-o", "json"], { plugins, state: [configMap("a")] }),
    sluice(["review", "--failures", "-"], { plugins, input: documents(pod(), configMap("a")) }),
  ]);
  expect(findingsIn(audit)).toEqual(["a fail first: one", "a fail second: two"]);
  expect(review.stdout).toMatch(
    /^refused .*\n {2}first \(403\): one\n {2}second \(403\): two\n\n1 admitted, 1 refused\n$/,
  );
  expect(review.code).toBe(1);
});

test("a request with no namespace or no name passes a validator that does nothing", async () => {
  const engine = await engineWith({ plugins: { any: pluginSource("validate() {}", ANY_CREATE) } });
  for (const manifest of [namespace("shop"), configMap(undefined, {}, { generateName: "a-" })])
    expect(await admit(engine, manifest)).toMatchObject({ allowed: true, results: [{ outcome: "passed" }] });
});

test("Sluice's own namespace is never gated", async () => {
  const input = documents(configMap("a", {}, { namespace: "gate" }), configMap("b"));
  const setup = { plugins: { no: refusing("no", ON_MAPS) }, input };
  const { json } = await sluice(["review", "--sluice-namespace", "gate", "-o", "json", "-"], setup);
  expect(json.results.map(({ verdict }) => verdict)).toEqual(["admitted", "refused"]);
});

test("with no cluster, the openshift profile has its standard SCCs", async () => {
  const root = pod("root", { spec: { containers: [{ ...app.containers[0], securityContext: { privileged: true } }] } });
  const setup = { config: { profiles: ["openshift"] }, input: documents(pod(), root) };
  const { json } = await sluice(["review", "-o", "json", "-"], setup);
  expect(json.results.map(({ verdict }) => verdict)).toEqual(["admitted", "refused"]);
});

test("no command shows a Secret's value that a plugin quotes, logs or throws", async () => {
  const value = "correct-horse-battery";
  const secret = { ...configMap("db", { password: btoa(value) }), kind: "Secret" };
  const plugins = {
    own: pluginSource(
      `validate({ object }, { warn }) {
        console.log(object.data);
        warn(object.data.password);
        throw new Error("weak: " + atob(object.data.password));
      }`,
      { resources: ["secrets"], operations: ["*"] },
    ),
    foreign: pluginSource(
      `reads: { secrets: { apiVersion: "v1", kind: "Secret", resource: "secrets", watch: false } },
      async validate(_, { cluster, deny }) { deny("weak: " + atob((await cluster.secrets.fetch("db", "shop")).data.password)); }`,
      ON_MAPS,
    ),
  };
  const setup = { plugins, state: [secret, configMap("a")], input: documents(secret, configMap("a")) };
  const commands = ["review --explain -o json -", "review -", "audit", "audit -o policyreport"];
  for (const { stdout, stderr } of await Promise.all(commands.map((it) => sluice(it.split(" "), setup)))) {
    expect(stdout.split("weak: (hidden)").length).toBeGreaterThan(2);
    for (const spelling of [value, btoa(value)]) expect(stdout + stderr).not.toContain(spelling);
  }
});

test("a plugin that loops fails its own review, and one that loops after an await ends the command", async () => {
  const review = (hook) => {
    const source = pluginSource(hook, { ...ON_MAPS, timeoutSeconds: 1 });
    return sluice(["review", "-"], { plugins: { spin: source }, input: documents(configMap("a"), configMap("b")) });
  };
  const [cut, ended] = await Promise.all([
    review(`validate({ name }) { while (name === "a"); }`),
    review(`async validate() { await 0; for (;;); }`),
  ]);
  expect(cut).toMatchObject({ code: 2, stdout: expect.stringMatching(/^failed .*shop\/a.*admitted .*shop\/b/s) });
  expect(ended).toMatchObject({ code: 2, stderr: "sluice: the plugin spin never ends, so the rest is not judged\n" });
});

test("an EventList is read, and a server-side apply that created is a CREATE", async () => {
  const event = (name, verb, code) => ({
    auditID: name,
    stage: "ResponseComplete",
    verb,
    requestURI: `/api/v1/namespaces/shop/configmaps/${name}?fieldManager=kubectl`,
    requestReceivedTimestamp: "2030-01-01T00:00:00Z",
    user: { username: "dana" },
    objectRef: { apiVersion: "v1", resource: "configmaps", namespace: "shop", name },
    responseStatus: { code },
    requestObject: configMap(name),
    responseObject: configMap(name),
  });
  const items = [event("created", "create", 201), event("applied", "patch", 201), event("patched", "patch", 200)];
  const folder = scratch({
    "audit.log": `${JSON.stringify({ apiVersion: "audit.k8s.io/v1", kind: "EventList", items })}\n`,
  });
  const any = pluginSource("validate() {}", ON_MAPS);
  const on = (operation) => replay(folder, { any, no: refusing("no", { ...ON_MAPS, operations: [operation] }) });
  const [creates, updates] = await Promise.all([on("CREATE"), on("UPDATE")]);
  expect(creates).toMatchObject({ code: 1, report: { changes: [{ name: "created" }, { name: "applied" }] } });
  expect(updates).toMatchObject({ code: 2, report: { changes: [], doubts: [{ reviews: [{ name: "patched" }] }] } });
});
