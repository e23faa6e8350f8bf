import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { folderWith, runSluice } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";
import { bindingTo, grantTo, roleWith } from "../support/rbac.ts";

const ODD_NAME = "eve\nUser   root\u001b[2J\u202e\u009b";
const listOf = (items) => ({ apiVersion: "v1", kind: "List", items });
const crd = (group, shortNames) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: `cacti.${group}` },
  spec: { group, names: { kind: "Cactus", plural: "cacti", shortNames }, versions: [{ name: "v1" }] },
});
const viewer = roleWith("viewer", [{ apiGroups: [""], resources: ["namespaces", "secrets"], verbs: ["get"] }]);

const folder = folderWith({
  "state.json": listOf([
    ...["ci", "lab", "shop"].map((name) => namespace(name)),
    crd("a.example.com", ["cac"]),
    crd("b.example.com", []),
    viewer,
    bindingTo("team", viewer, [ODD_NAME, { kind: "ServiceAccount", name: "app" }], "shop"),
    bindingTo("devs", viewer, [{ kind: "Group", name: "devs" }], "lab"),
    bindingTo("robots", viewer, [{ kind: "Group", name: "system:serviceaccounts:shop" }], "ci"),
    bindingTo("dangling", "gone", ["nobody"]),
    ...grantTo("hoster", { apiGroups: ["route.openshift.io"], resources: ["routes/custom-host"], verbs: ["create"] }),
    ...grantTo("scraper", { apiGroups: undefined, nonResourceURLs: ["/metrics*"], verbs: ["get"] }),
  ]),
  "broken.json": listOf([roleWith("slip", [{ verbs: "get" }])]),
});
afterAll(() => rmSync(folder, { recursive: true }));

const sluice = (line, file = "state.json") => runSluice([...line.split(" "), "--state", join(folder, file)]).ended;
const answerTo = async (line) => JSON.parse((await sluice(`${line} -o json`)).stdout);

describe("who-can", () => {
  test.each([
    ["po", { group: "", resource: "pods" }],
    ["Deployment.v1.apps/web", { group: "apps", resource: "deployments", name: "web" }],
    ["pods/exec", { group: "", resource: "pods", subresource: "exec" }],
    ["pods/exec --subresource log", { group: "", resource: "pods", subresource: "log", name: "exec" }],
    ["pods/odd web", { group: "", resource: "pods", subresource: "odd", name: "web" }],
    ["ns/shop", { group: "", resource: "namespaces", name: "shop", namespace: "shop" }],
    ["cac", { group: "a.example.com", resource: "cacti" }],
    ["cactus.b.example.com", { group: "b.example.com", resource: "cacti" }],
    ["routes/custom-host", { group: "route.openshift.io", resource: "routes", subresource: "custom-host" }],
    ["*", { group: "*", resource: "*" }],
  ])("reads %s", async (spelling, action) => {
    expect((await answerTo(`who-can get ${spelling}`)).action).toEqual({ verb: "get", ...action });
  });

  test("names each subject's binding and role", async () => {
    const through = {
      binding: { kind: "RoleBinding", name: "team", namespace: "shop" },
      role: { kind: "ClusterRole", name: "viewer" },
    };
    expect((await answerTo("who-can get secrets -n shop")).grants).toEqual([
      { subject: { kind: "Group", name: "system:masters" } },
      { subject: { kind: "ServiceAccount", name: "app", namespace: "shop" }, ...through },
      { subject: { kind: "User", name: ODD_NAME }, ...through },
    ]);
  });

  test("answers for a URL path", async () => {
    const { grants } = await answerTo("who-can get /metrics/slis");
    expect(grants.map(({ subject }) => subject.name)).toEqual(["system:masters", "scraper"]);
  });

  test.each(["table", "json"])("a name stays text in the %s", async (format) => {
    const { stdout } = await sluice(`who-can get secrets -n shop -o ${format}`);
    expect(stdout).toContain(String.raw`"eve\nUser   root\u001b[2J\u202e\u009b"`);
    expect(stdout).toMatch(/^[ -~\n]+$/);
  });

  test.each([
    ["who-can get podz", "state.json", "no resource named podz"],
    ["who-can get cacti", "state.json", "cacti.a.example.com or cacti.b.example.com"],
    ["who-can get pods/", "state.json", "after the slash"],
    ["who-can get /metrics -n shop", "state.json", "URL path"],
    ["who-can get pods", "broken.json", 'ClusterRole "slip": rules[0].verbs must be a list'],
    ["namespaces", "state.json", "--as"],
  ])("%s on %s is broken input", async (line, file, cause) => {
    expect(await sluice(line, file)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(cause) });
  });
});

test.each([
  ["nobody", []],
  ["nobody --as-group devs --as-group other", ["lab"]],
  ["nobody --as-group system:masters", ["ci", "lab", "shop"]],
  ["system:serviceaccount:shop:app", ["ci", "shop"]],
])("namespaces --as %s", async (identity, expected) => {
  expect((await answerTo(`namespaces --as ${identity}`)).namespaces).toEqual(expected);
});
