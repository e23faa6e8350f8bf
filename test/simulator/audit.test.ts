import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { ProgressBar } from "../../src/simulator/audit/progress.ts";
import { namespace, pluginSource, pod } from "../support/plugins.ts";
import { ANY_CREATE, configMap, ON_MAPS, READS_MAPS, sluice } from "./support.ts";

const unique = pluginSource(
  `${READS_MAPS}, validate({ object }, { cluster, deny }) {
    const other = cluster.maps.list().find(({ data }) => data.host === object.data.host);
    if (other) deny("taken by " + other.metadata.name);
  }`,
  ON_MAPS,
);
const maps = [configMap("a", { host: "x" }), configMap("b", { host: "x" }), configMap("alone", { host: "y" })];

test("reports collisions with others, none with the object itself, and only kinds that a rule matches", async () => {
  const leaving = configMap("leaving", { host: "z" }, { deletionTimestamp: "2030-01-01T00:00:00Z" });
  const { code, stdout, stderr } = await sluice(["audit"], { plugins: { unique }, state: [...maps, leaving, pod()] });
  expect(stdout).toBe(`RESULT  KIND       NAMESPACE  NAME  PLUGIN  MESSAGE
fail    ConfigMap  shop       a     unique  taken by b
fail    ConfigMap  shop       b     unique  taken by a

3 objects: 1 pass, 2 fail, 0 warn, 0 error, 0 skip
`);
  expect([code, stderr]).toEqual([1, ""]);
});

test("a plugin that is not enforced warns, and --namespace narrows the audit", async () => {
  const setup = { plugins: { unique: { source: unique, mode: "audit" } }, state: maps };
  const { code, json } = await sluice(["audit", "-o", "json"], setup);
  expect([code, json.results[0].findings]).toEqual([
    0,
    [{ plugin: "unique", result: "warn", message: "would refuse: taken by b" }],
  ]);
  expect((await sluice(["audit", "-o", "json", "-n", "other"], setup)).json).toMatchObject({
    results: [],
    summary: { pass: 0 },
  });
});

test("a full quota is no finding", async () => {
  const totals = { hard: { pods: "1" }, used: { pods: "1" } };
  const quota = {
    apiVersion: "quota.openshift.io/v1",
    kind: "ClusterResourceQuota",
    metadata: { name: "q" },
    spec: { selector: { labels: { matchLabels: { team: "red" } } }, quota: { hard: totals.hard } },
    status: { total: totals },
  };
  const config = { plugins: [{ name: "quota.openshift.io/ClusterResourceQuota" }] };
  const state = [namespace("shop", { labels: { team: "red" } }), quota, pod()];
  const setup = { config, state, plugins: { any: pluginSource("validate() {}") } };
  expect((await sluice(["review", "-"], { ...setup, input: JSON.stringify(pod("another")) })).code).toBe(1);
  expect((await sluice(["audit", "-o", "json"], setup)).json.summary).toMatchObject({ pass: 1, fail: 0 });
});

test("judges each object as its likeliest creator, or as the user given", async () => {
  const who = pluginSource(
    `validate({ userInfo, object }, { warn }) { warn(userInfo.groups[0] + " " + object.spec?.nodeName); }`,
    ANY_CREATE,
  );
  const stored = (name, metadata) =>
    pod(name, {
      metadata: { name, namespace: "shop", resourceVersion: "1", ...metadata },
      spec: { nodeName: "n1", serviceAccountName: "app" },
    });
  const state = [
    configMap("plain"),
    configMap("rancher", {}, { annotations: { "field.cattle.io/creatorId": "u-1" } }),
    stored("bare"),
    stored("owned", { ownerReferences: [{ kind: "Job", controller: true }] }),
    stored("by-a-user", { annotations: { "security.openshift.io/validated-scc-subject-type": "user" } }),
    stored("static", { annotations: { "kubernetes.io/config.mirror": "1" } }),
  ];
  const judgedAs = async (...flags) =>
    (await sluice(["audit", "-o", "json", ...flags], { plugins: { who }, state })).json.results.map(
      ({ user, findings }) => `${user} ${findings.at(-1).message}`,
    );
  expect(await judgedAs()).toEqual([
    "sluice:auditor system:masters undefined",
    "u-1 system:masters undefined",
    "system:serviceaccount:shop:app system:serviceaccounts undefined",
    "system:serviceaccount:kube-system:job-controller system:serviceaccounts undefined",
    "sluice:auditor system:masters undefined",
    "system:node:n1 system:nodes n1",
  ]);
  expect(await judgedAs("--as", "bob", "--as-group", "a,b")).toEqual(
    state.map(() => expect.stringMatching(/^bob a,b /)),
  );
});

test("writes a PolicyReport for each object, in which users' text stays text", async () => {
  const name = 'no\u001b[2J\u0085\u{e0001}\n---\n"a": b';
  const echo = pluginSource(`validate({ name }, { deny }) { if (name !== "shop") deny(name); }`, ANY_CREATE);
  const setup = { plugins: { echo }, state: [configMap(name, {}, { uid: "u1" }), namespace("shop")] };
  const [table, { stdout }] = await Promise.all([
    sluice(["audit"], setup),
    sluice(["audit", "-o", "policyreport"], setup),
  ]);
  expect(table.stdout + stdout).toMatch(/^[\n -~]+$/);
  expect(parseAllDocuments(stdout).map((it) => it.toJS())).toMatchObject([
    {
      apiVersion: "wgpolicyk8s.io/v1alpha2",
      kind: "PolicyReport",
      metadata: {
        name: expect.stringMatching(/^sluice-[\da-f]+$/),
        namespace: "shop",
        ownerReferences: [{ uid: "u1" }],
      },
      scope: { kind: "ConfigMap", name },
      summary: { fail: 1, pass: 0 },
      results: [{ policy: "echo", result: "fail", message: name }],
    },
    { kind: "ClusterPolicyReport", scope: { kind: "Namespace", name: "shop" }, summary: { fail: 0, pass: 1 } },
  ]);
});

test("a plugin that fails is an error, and the rest is still judged", async () => {
  const odd = pluginSource(`validate({ name }) { if (name === "a") throw new Error("oops"); }`, ON_MAPS);
  const { code, json } = await sluice(["audit", "-o", "json"], { plugins: { odd }, state: maps });
  expect([code, json.summary]).toEqual([2, { pass: 2, fail: 0, warn: 0, error: 1, skip: 0 }]);
});

test("the progress bar fits the screen, and survives a total that was too low", () => {
  const drawn = [];
  const bar = new ProgressBar({ columns: 36, write: (text) => drawn.push(text.slice(4)) }, 2);
  for (let count = 0; count < 3; count++, bar.clear()) bar.advance("configmaps");
  expect(drawn.filter(Boolean)).toEqual([
    "[############............] 1/2 conf",
    "[########################] 2/2 conf",
    "[########################] 3/3 conf",
  ]);
});
