import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parseDocuments } from "../../../src/documents/read.ts";
import { loadSuite } from "../../../src/simulator/testing/suite.ts";
import { folderWith, runSluice } from "../../support/gateway.ts";

const PLUGIN = `
setInterval(() => {}, 1000);
export default {
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["configmaps", "pods"], operations: ["*"] }],
  validate({ name, operation, kind }, { deny, warn }) {
    if (name === "crash") throw new Error("oops");
    if (name === "bad" || kind.kind === "Pod") deny("no " + operation + "\\u001b[2J");
    warn("careful now");
  },
};`;

const HEAD = "version: 1\nconfig: { version: 1, plugins: [{ name: p, module: p.mjs }] }\ncases:\n";
const map = (name) => `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name}, finalizers: [a, b] } }`;
const DEPLOYMENT = "{ apiVersion: apps/v1, kind: Deployment, metadata: { name: d }, spec: { template: { spec: {} } } }";
const oneCase = (name, manifest, expected) => `- { name: ${name}, manifest: ${manifest}, expect: ${expected} }\n`;
const PASSING = HEAD + oneCase("fine", map("good"), "{ allowed: true }");

async function sluiceTest(files, ...args) {
  const cwd = folderWith({ "p.mjs": PLUGIN, ...files });
  const result = await runSluice(["test", ...args], { cwd }).ended;
  rmSync(cwd, { recursive: true });
  return result;
}

test("each expectation holds when it should, and only then", async () => {
  // The manifest, what is expected, and the path of the mismatch if there is one.
  const table = [
    [map("good"), "{ allowed: false }", "allowed"],
    [map("bad"), "{ warnings: [careful] }", "allowed"],
    [map("bad"), "{ code: 403, plugin: p, message: ['no', CREATE] }"],
    [map("bad"), "{ code: 400 }", "code"],
    [map("bad"), "{ plugin: q }", "plugin"],
    [map("bad"), "{ message: ['no', DELETE] }", "message"],
    [`${map("bad")}, operation: DELETE`, "{ message: DELETE }"],
    [`${map("bad")}, oldObject: ${map("bad")}`, "{ message: UPDATE }"],
    [map("crash"), "{ allowed: false }", "fault"],
    [map("crash"), "{ code: 500, message: oops }"],
    [map("good"), "{ warnings: [careful], writes: [] }"],
    [map("good"), "{ warnings: [] }", "warnings"],
    [map("good"), "{ warnings: [careless] }", "warnings[0]"],
    [map("good"), "{ auditAnnotations: { a: b } }", "auditAnnotations.a"],
    [map("good"), "{ writes: [{ verb: create, resource: pods }] }", "writes"],
    [map("good"), "{ object: { metadata: { finalizers: [a, b], labels: { a: null }, constructor: null } } }"],
    [map("good"), "{ object: { metadata: { name: null } } }", "object.metadata.name"],
    [map("good"), "{ object: { metadata: { finalizers: [a] } } }", "object.metadata.finalizers"],
    [map("good"), "{ object: { __proto__: { a: b } } }", "object.__proto__.a"],
    [map("good"), "{ pod: { allowed: true } }", "pod"],
    [DEPLOYMENT, "{ allowed: true }", "pod.allowed"],
    [DEPLOYMENT, "{ pod: { message: CREATE } }"],
  ];
  const cases = table.map(([manifest, expected], at) => oneCase(`case-${at}`, manifest, expected));
  const { code, stdout } = await sluiceTest({ "a.test.yaml": HEAD + cases.join("") });
  expect(stdout.split("\n").filter((line) => /case-|yaml:/.test(line))).toEqual(
    table.flatMap(([, , path], at) =>
      path ? [`  FAIL  case-${at}`, `        a.test.yaml:${at + 4}: ${path}`] : [`  ok    case-${at}`],
    ),
  );
  expect(stdout).toContain("refused:  403 from p: no CREATE\\u001b[2J");
  expect(code).toBe(1);
});

test("files are found below a folder, however they were saved, but not in node_modules", async () => {
  const saved = `\uFEFF# cases\n---\n${PASSING}---\n${PASSING}---\n`.replaceAll("\n", "\r\n");
  const files = { "a.test.yml": saved, "node_modules/x/b.test.yaml": "{", "other.yaml": "{" };
  expect(await sluiceTest(files)).toMatchObject({ code: 0, stdout: expect.stringContaining("2 passed, 0 failed\n") });
});

test("broken input exits 2, and the rest still runs", async () => {
  const files = { "a.test.yaml": "a: [", "b.test.yaml": "# nothing", "c.test.yaml": PASSING, "none/x.yaml": "" };
  const { code, stdout, stderr } = await sluiceTest(files, "none", "gone", ".");
  expect(stderr).toMatch(/none: no cases.*gone: cannot be read.*a.test.yaml:1:.*b.test.yaml: no cases/s);
  expect([code, stdout]).toEqual([2, expect.stringContaining("1 passed, 0 failed, 4 broken")]);
});

const BARE = "version: 1\nconfig: { version: 1 }\n";
const withCase = (lines) => `${BARE}cases:\n- name: a\n  manifest: ${map("a")}\n${lines}`;
const VALID = withCase("  expect: { allowed: true }\n");

test.each([
  [VALID.replace("version: 1", "version: 2"), "1: version: expected 1"],
  [`${BARE}cases: []`, "3: cases: expected at least one case"],
  [withCase(""), "4: cases[0].expect: the case expects nothing"],
  [withCase("  expect: {}"), "6: cases[0].expect: the case expects nothing"],
  [withCase("  expects: { allowed: true }"), "6: cases[0].expects: unknown key"],
  [withCase("  expect:\n    alowed: true"), "7: cases[0].expect.alowed: unknown key"],
  [withCase("  expect: { object: {} }"), "6: cases[0].expect.object: expected an object with at least one field"],
  [withCase("  expect: { allowed: true, code: 403 }"), "6: cases[0].expect: an allowed request has no code"],
  [`${VALID}  operation: UPDATE`, "5: there is no ConfigMap default/a to update"],
  [VALID.replace("{ version: 1 }", "\n  version: 1\n  plugin: []"), "4: plugin: unknown key"],
  [`${VALID}state:\n- ${map("a")}\n- { kind: Pod }`, "9: the object has no apiVersion"],
  [`${VALID}state: gone`, "7: gone: cannot be read"],
  [VALID.replace(map("a"), `{ kind: List, items: [${map("a")}, ${map("b")}] }`), "5: manifest must be one object"],
])("a slip names its line: %#", async (text, message) => {
  const [document] = parseDocuments(text, "a.yaml").documents;
  await expect(loadSuite(document).then(([first]) => first.run())).rejects.toThrow(`a.yaml:${message}`);
});
