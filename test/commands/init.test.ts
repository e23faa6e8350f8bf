import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith, runSluice } from "../support/gateway.ts";

async function init(files, ...args) {
  const cwd = folderWith(files);
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const read = (name) => readFileSync(join(cwd, name), "utf8");
  return { cwd, read, ...(await runSluice(["init", ...args], { cwd }).ended) };
}

test("a new project depends on this Sluice, and the next steps can be pasted", async () => {
  const { code, stdout, read } = await init({}, "dana's policy");
  const own = JSON.parse(readFileSync("package.json", "utf8"));
  const tarball = `vendor/sluice-gateway-${own.version}.tgz`;
  expect(code).toBe(0);
  expect(stdout).toContain("  cd 'dana'\\''s policy'\n  sluice test\n");
  expect(JSON.parse(read("dana's policy/package.json")).devDependencies["sluice-gateway"]).toBe(`file:${tarball}`);
  expect(read(`dana's policy/${tarball}`)).not.toBe("");
});

test("a project's own tooling is kept", async () => {
  const { code, read } = await init({ "tsconfig.json": "mine", ".gitignore": "mine" });
  expect([code, read("tsconfig.json"), read(".gitignore")]).toEqual([0, "mine", "mine"]);
  expect(read("plugin.ts")).toContain("definePlugin");
});

test("if a file of the example exists, nothing is written", async () => {
  const { code, stderr, cwd, read } = await init({ "plugin.ts": "mine" });
  expect([code, readdirSync(cwd), read("plugin.ts")]).toEqual([2, ["plugin.ts"], "mine"]);
  expect(stderr).toContain("plugin.ts exists");
});

test("a file is no folder", async () => {
  const { code, stderr } = await init({ notes: "mine" }, "notes");
  expect(code).toBe(2);
  expect(stderr).toMatch(/^sluice: notes.package.json: cannot be written/);
});
