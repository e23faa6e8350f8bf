import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseDocuments } from "../../../src/documents/read.ts";
import { loadSuite } from "../../../src/simulator/testing/suite.ts";
import { scratch } from "../../recording/support.ts";
import { runSluice } from "../../support/gateway.ts";
import { pluginSource, pod } from "../../support/plugins.ts";
import { configMap, deployment, ON_MAPS } from "../support.ts";

const suite = (cases, { state, exemptions, ...entry } = {}) => ({
  version: 1,
  config: { version: 1, plugins: [{ name: "p", module: "p.ts", ...entry }], exemptions },
  state,
  cases: cases.map((it, at) => ({ name: `case-${at}`, ...it })),
});

const sluiceTest = (files, ...args) => runSluice(["test", ...args], { cwd: scratch(files) }).ended;

/** For each case, the paths of its mismatches and its faults. */
async function outcomes(source, ...content) {
  const file = join(scratch({ "p.ts": source }), "a.test.json");
  const [document] = parseDocuments(JSON.stringify(suite(...content)), file).documents;
  const found = [];
  for (const testCase of await loadSuite(document)) {
    const { mismatches, faults } = await testCase.run();
    found.push([...mismatches.map(({ path }) => path.join(".")), ...faults]);
  }
  return found;
}

const COPIER = `const maps = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };
export default {
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps"], operations: ["CREATE"] }],
  reads: { maps },
  writes: { maps: { ...maps, verbs: ["apply", "delete"] } },
  validate({ name }, { deny }) { if (name === "bad") deny("no"); },
  controller: {
    for: "maps",
    async reconcile({ cluster, write }, { name, namespace }) {
      if (namespace !== "shop") return;
      const source = cluster.maps.get(name, namespace);
      if (source) await write.maps.apply({ metadata: { name, namespace: "copies" }, data: { size: source.data.size.trim() } });
    },
  },
};`;

test("a case runs the controllers on the state and on what it admits, and leaves nothing for the next", async () => {
  const copy = (name, size?) => configMap(name, { size }, { namespace: "copies" });
  const [held, added] = [configMap("held", { size: " 1 " }), configMap("new", { size: "2" })];
  const cases = [
    { expect: { state: [copy("held", "1")], writes: [{ verb: "apply", resource: "configmaps", name: "held" }] } },
    { manifest: added, expect: { state: [copy("new", "2")] } },
    { expect: { absent: [added, copy("new")] } },
    { manifest: configMap("bad"), expect: { allowed: false, absent: [configMap("bad")] } },
    { manifest: held, operation: "DELETE", expect: { absent: [held], writes: [] } },
    { expect: { state: [copy("held", "2"), copy("none")], absent: [held] } },
  ].map((it) => ({ ...it, reconcile: true }));
  expect(await outcomes(COPIER, cases, { state: held })).toEqual([
    ...cases.slice(0, 5).map(() => []),
    ["state.0.data.size", "state.1", "absent.0"],
  ]);
});

test("a controller that throws fails the case, with its line", async () => {
  const cases = [{ manifest: configMap("empty"), reconcile: true, expect: { allowed: true } }];
  const { code, stdout } = await sluiceTest({ "p.ts": COPIER, "a.test.json": suite(cases) });
  expect([code, stdout]).toEqual([
    1,
    expect.stringContaining(" p.ts:12: the controller of p, on shop/empty, failed: "),
  ]);
});

const GUARD = `export default {
  rules: [
    { apiGroups: [""], apiVersions: ["v1"], resources: ["pods/exec"], operations: ["CONNECT"] },
    { apiGroups: ["apps"], apiVersions: ["v1"], resources: ["deployments/scale"], operations: ["UPDATE"] },
  ],
  validate({ object, oldObject }, { deny }) {
    if (object.command?.[0] === "sh") deny("no shell");
    if (object.spec?.replicas > 2 * oldObject?.spec.replicas) deny("from " + oldObject.spec.replicas);
  },
};`;

test("a case takes an exec or a scale, of an object in the state or not", async () => {
  const web = deployment("web", {});
  const open = pod("open", { metadata: { name: "open", namespace: "shop", labels: { debug: "on" } } });
  const exec = (manifest, command) => ({ manifest, subresource: "exec", body: { command: [command] } });
  const scale = (replicas) => ({ manifest: web, subresource: "scale", body: { spec: { replicas } } });
  const cases = [
    { ...exec(pod(), "sh"), expect: { message: "no shell" } },
    { ...exec(pod(), "ls"), expect: { allowed: true } },
    { ...exec(open, "sh"), expect: { allowed: true } },
    { ...exec(pod("open"), "sh"), expect: { message: "no shell" } },
    { ...scale(6), expect: { allowed: true } },
    { ...scale(7), expect: { message: "from 3" } },
  ];
  const state = { ...web, spec: { ...web.spec, replicas: 3 } };
  const exemptions = [{ reason: "debugging", objectSelector: { matchLabels: { debug: "on" } } }];
  expect(await outcomes(GUARD, cases, { state, exemptions })).toEqual(cases.map(() => []));
});

test.each([
  [{ manifest: pod(), subresource: "exce" }, /a Pod has no subresource exce that is admitted; it has .*exec/],
  [{ manifest: pod(), subresource: "log" }, "no subresource log"],
  [{ manifest: pod(), body: { a: 1 } }, "body: it needs a subresource"],
  [{ manifest: pod(), subresource: "exec", operation: "DELETE" }, "a subresource has its own operation"],
  [{}, "a case needs a manifest, or reconcile: true"],
  [{ reconcile: true }, "expect.allowed: it needs a manifest"],
  [{ manifest: pod(), expect: { absent: [pod()] } }, "expect.absent: it needs reconcile: true"],
  [{ reconcile: true, expect: { state: [{ kind: "Pod" }] } }, "expected an object with apiVersion, kind and"],
])("a case that could prove nothing is broken: %#", async (keys, message) => {
  await expect(outcomes(GUARD, [{ expect: { allowed: true }, ...keys }])).rejects.toThrow(message);
});

const [GOOD, BAD] = ["good", "bad"].map((name) => ({ manifest: configMap(name), expect: { allowed: true } }));

test("--failures prints a failure alone, with the line of the imported file that threw", async () => {
  const { code, stdout } = await sluiceTest(
    {
      "p.ts": `import { check } from "./lib/check.ts";\n${pluginSource("async validate({ name }) { await 0; check(name); }", ON_MAPS)}`,
      "lib/check.ts": `type Name = string;\n\nexport function check(name: Name) {\n  if (name === "bad") throw new Error("oops");\n}`,
      "a.test.json": suite([GOOD]),
      "b.test.json": suite([GOOD, BAD]),
    },
    "--failures",
  );
  expect(stdout).toMatch(
    /^b.test.json\n {2}FAIL {2}case-1\n.* lib\/check.ts:4: p threw: oops\n\n2 passed, 1 failed\n$/s,
  );
  expect(code).toBe(1);
});

test("--watch runs again for a plugin outside its folder, a missing import and a new file, and outlives a fault", async () => {
  const cases = (list) => JSON.stringify(suite(list, { module: "../p.ts" }));
  const root = scratch({ "p.ts": pluginSource("validate() {}", ON_MAPS), "tests/a.test.json": cases([BAD]) });
  const { child, output, ended } = runSluice(["test", "--watch"], { cwd: join(root, "tests") });
  onTestFinished(() => void child.kill());
  async function after(file, content) {
    Object.assign(output, { stdout: "", stderr: "" });
    if (file) writeFileSync(join(root, file), content);
    await expect.poll(() => output.stdout, { timeout: 60_000 }).toContain("Waiting for a change");
    return output.stdout;
  }
  expect(await after()).toContain("1 passed, 0 failed");
  expect(await after("p.ts", `export { default } from "./rule.ts";`)).toContain("1 broken");
  const rule = pluginSource(`validate({ name }, { deny }) { if (name === "bad") deny("no"); }`, ON_MAPS);
  expect(await after("rule.ts", rule)).toContain("0 passed, 1 failed");
  expect(await after("tests/b.test.json", cases([GOOD]))).toContain("1 passed, 1 failed");
  child.kill();
  expect((await ended).code).toBe(0);
});
