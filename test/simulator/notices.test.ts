// What the offline commands cannot know, or find to have no effect, is named.
import { expect, test } from "vitest";
import { on, vap } from "../support/admission-policies.ts";
import { configMap, documents, sluice } from "./support.ts";

const run = (args, policies, { files, ...setup } = {}) =>
  sluice(args, {
    config: { policies: ["policies"] },
    files: { "policies/a.yaml": documents(...policies), "map.json": configMap("a"), ...files },
    ...setup,
  });

const NAME = "kubernetes.io/metadata.name";

test.each([
  [{ [NAME]: "prod" }, 0, false],
  [{ [NAME]: "prod", tier: "gold" }, 0, false],
  [{ [NAME]: "shop" }, 1, false],
  [{ [NAME]: "shop", tier: "gold" }, 1, true],
])("in a namespace that the state lacks, the selector %j gives the exit code %i", async (matchLabels, code, warns) => {
  const policy = vap("no", "false", {}, { matchResources: { namespaceSelector: { matchLabels } } });
  const ended = await run(["review", "map.json"], policy, { state: [] });
  expect(ended.code).toBe(code);
  expect(ended.stderr.includes("the state has no Namespace shop, so vap/no is taken to select it")).toBe(warns);
});

test("a misspelt resource and an empty file are named, but not a resource of another group", async () => {
  const policy = vap("no", "false", { rule: on("", { resources: ["configmap", "deployments"] }) });
  const { stderr } = await run(["review", "map.json"], policy, { files: { "policies/b.yaml": "# gone\n" } });
  const told = stderr.trim().split("\n");
  expect(told.map((line) => JSON.parse(line).msg)).toEqual([
    expect.stringMatching(/b\.yaml: it holds no policy$/),
    expect.stringMatching(/vap\/no: there is no "configmap" .*did you mean "configmaps"/),
  ]);
});

test("the kyverno profile says when it has no policy", async () => {
  const setup = { config: { profiles: ["kyverno"] }, files: { "map.json": configMap("a") } };
  expect((await sluice(["review", "map.json"], setup)).stderr).toContain("the kyverno profile finds no policy");
});

test("an audit gives a binding's warning once, under its name", async () => {
  const policy = vap("soft", { expression: "false", message: "no" }, {}, { validationActions: ["Warn", "Audit"] });
  const { stdout } = await run(["audit"], policy, { state: [configMap("a")] });
  expect(stdout.match(/^warn .*/gm)).toEqual([expect.stringMatching(/ vap\/soft +no$/)]);
});
