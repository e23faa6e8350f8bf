import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startCluster } from "../support/cluster.ts";
import { runSluice } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";
import { bindingTo, roleWith } from "../support/rbac.ts";

const SEED = 20_190_401;
const HOMES = ["red", "green", "blue"];
const VERBS = ["get", "create", "delete"];
const sample = (arbitrary, numRuns, salt) => fc.sample(arbitrary, { seed: SEED + salt, numRuns, unbiased: true });
const someOf = (values, minLength = 1) => fc.shuffledSubarray(values, { minLength, maxLength: 2 });

const SUBJECTS = [
  ...["ann", "bob", "cyd", "dee", "ops"].map((name) => ({ kind: "User", name })),
  ...["ops", "qa", "ann"].map((name) => ({ kind: "Group", name })),
  ...HOMES.map((home) => ({ kind: "ServiceAccount", name: "app", namespace: home })),
];

const rules = fc.array(
  fc.record({
    verbs: someOf([...VERBS, "*"]),
    apiGroups: someOf(["", "apps", "*"]),
    resources: someOf(["pods", "pods/log", "pods/*", "*/status", "deployments", "namespaces", "*"]),
    resourceNames: fc.constantFrom([], [], ["web"], ["red", "db"]),
  }),
  { minLength: 1, maxLength: 3 },
);

function randomRbac() {
  const roles = sample(rules, 20, 1).map((it, at) => roleWith(`r${at % 8}`, it, at < 8 ? undefined : HOMES[at % 3]));
  const binding = fc.record({
    kind: fc.constantFrom("Role", "ClusterRole"),
    role: fc.integer({ min: 0, max: 8 }),
    subjects: someOf([...SUBJECTS, { kind: "ServiceAccount", name: "app" }]),
    home: fc.constantFrom(...HOMES),
  });
  const bindings = sample(binding, 34, 2).map(({ kind, role, subjects, home }, at) =>
    at < 4
      ? bindingTo(
          `b${at}`,
          `r${role}`,
          subjects.filter((it) => SUBJECTS.includes(it)),
        )
      : bindingTo(`b${at}`, { kind, metadata: { name: `r${role}` } }, subjects, home),
  );
  return [...roles, ...bindings];
}

const question = fc.record({
  verb: fc.constantFrom(...VERBS),
  type: fc.constantFrom(["po", "", "pods"], ["pod", "", "pods"], ["deployments.v1.apps", "apps", "deployments"]),
  subresource: fc.constantFrom(undefined, undefined, "log", "status"),
  name: fc.constantFrom(undefined, "web", "db"),
  namespace: fc.constantFrom(undefined, ...HOMES),
});

let cluster;

const sluice = (args, kubeconfig = cluster.kubeconfig) =>
  runSluice([...args, "--kubeconfig", kubeconfig, "-o", "json"]).ended;
const accountName = ({ namespace: home, name }) => `system:serviceaccount:${home}:${name}`;
const labelOf = (subject) => `${subject.kind} ${subject.namespace ?? ""} ${subject.name}`;

async function serverAllows(subject, resourceAttributes) {
  const user = subject.kind === "User" ? subject.name : accountName(subject);
  const spec = { resourceAttributes, ...(subject.kind === "Group" ? { groups: [subject.name] } : { user }) };
  const { body } = await cluster.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec });
  return body.status.allowed;
}

beforeAll(async () => {
  cluster = await startCluster();
  const last = [roleWith("last", [{ apiGroups: [""], resources: ["nodes"], verbs: ["get"] }], "red")];
  last.push(bindingTo("last", last[0], ["last"], "red"));
  await cluster.apply([...HOMES.map((name) => namespace(name)), ...randomRbac(), ...last]);
  await vi.waitUntil(
    () => serverAllows({ kind: "User", name: "last" }, { verb: "get", resource: "nodes", namespace: "red" }),
    60_000,
  );
});
afterAll(() => cluster?.stop());

test("who-can agrees with the API server's access reviews on random RBAC", async () => {
  const answers = new Set();
  for (const { type, ...action } of sample(question, 24, 3)) {
    const [spelling, group, resource] = type;
    const { stdout } = await sluice([
      "who-can",
      action.verb,
      action.name ? `${spelling}/${action.name}` : spelling,
      ...(action.subresource ? ["--subresource", action.subresource] : []),
      ...(action.namespace ? ["-n", action.namespace] : []),
    ]);
    const listed = new Set(JSON.parse(stdout).grants.map(({ subject }) => labelOf(subject)));
    const allowed = await Promise.all(SUBJECTS.map((it) => serverAllows(it, { ...action, group, resource })));
    const expected = SUBJECTS.filter((_, at) => allowed[at]);
    expect(
      SUBJECTS.filter((it) => listed.has(labelOf(it))),
      JSON.stringify([type, action]),
    ).toEqual(expected);
    answers.add(expected.map(labelOf).join());
  }
  expect(answers.size).toBeGreaterThan(8);
});

test("namespaces lists those that the user can really get", async () => {
  const answers = new Set();
  const all = (await cluster.request("GET", "/api/v1/namespaces")).body.items.map(({ metadata }) => metadata.name);
  const users = [["ann"], ["bob"], ["cyd"], ["dee", "qa"], ["zed", "ops"], ["zed"], ["system:serviceaccount:red:app"]];
  for (const [as, ...groups] of users) {
    const { stdout } = await sluice(["namespaces", "--as", as, ...groups.flatMap((it) => ["--as-group", it])]);
    const got = await Promise.all(
      all.map((it) => cluster.request("GET", `/api/v1/namespaces/${it}`, undefined, { as, groups })),
    );
    const expected = all.filter((_, at) => got[at].status === 200);
    expect(JSON.parse(stdout).namespaces, as).toEqual(expected);
    answers.add(expected.join());
  }
  expect(answers.size).toBeGreaterThan(2);
});

test("a caller who may not read RBAC gets an error, not a short list", async () => {
  for (const token of [await cluster.tokenFor("red", "stranger"), "expired"]) {
    const { code, stdout, stderr } = await sluice(["who-can", "get", "pods"], cluster.kubeconfigFor(token));
    expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining("the cluster cannot be read")]);
  }
});
