// Follows a page as a reader would. A block whose first line is a comment with a file's name is saved as that file. In a
// console block each `$` line is run, and must print what follows it, where `…` stands for any text.
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/plan/config/load.ts";
import { planLocally } from "../../src/plan/local.ts";
import { BIN, folderWith } from "../support/gateway.ts";
import { expectServing } from "../support/serving.ts";

const blocksOf = (page) =>
  [...readFileSync(`docs/${page}`, "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, text]) => ({
    language,
    text,
  }));

function scratch(files = {}) {
  const folder = folderWith(files);
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A folder in which the package and its command seem installed. */
function workspace() {
  const folder = scratch({ "tsconfig.json": readFileSync("templates/plugin/tsconfig.json", "utf8") });
  const bin = join(folder, "node_modules/.bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(BIN, join(bin, "sluice"));
  symlinkSync(resolve("."), join(folder, "node_modules/sluice-gateway"));
  symlinkSync(resolve("node_modules/@types"), join(folder, "node_modules/@types"));
  return { cwd: folder, env: { ...process.env, PATH: [bin, process.env.PATH].join(delimiter) } };
}

const shell = (command, options) =>
  new Promise((done) => execFile("sh", ["-c", `${command} 2>&1`], options, (_, output) => done(output)));

function pattern(output) {
  const parts = output.split("…").map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`, "s");
}

async function followConsole(text, place) {
  for (const step of text.split(/^\$ /m).slice(1)) {
    const [command, ...output] = step.split("\n");
    if (command.startsWith("cd ")) place.cwd = join(place.cwd, command.slice(3));
    else expect(await shell(command, place), command).toMatch(pattern(output.join("\n")));
  }
}

async function follow(page) {
  const place = workspace();
  const blocks = blocksOf(page);
  for (const { language, text } of blocks) {
    if (language === "console") await followConsole(text, place);
    else if (language === "sh") {
      const [command, ...args] = text.trim().replace(/:\d+/g, ":0").split(" ");
      await expectServing(command, args, place);
    } else {
      const [, name] = /^(?:#|\/\/) (\S+)\n/.exec(text) ?? [];
      expect(name, `this block names no file:\n${text}`).toBeDefined();
      mkdirSync(dirname(join(place.cwd, name)), { recursive: true });
      writeFileSync(join(place.cwd, name), text);
    }
  }
  expect(await shell(`"${resolve("node_modules/.bin/tsc")}"`, place)).toBe("");
  return place;
}

test("the steps of testing.md work", async () => {
  expect(blocksOf("testing.md").map(({ language }) => language)).toContain("console");
  await follow("testing.md");
});

test("the plugins of plugins.md work", async () => {
  const place = await follow("plugins.md");
  copyFileSync("test/docs/plugin-examples.yaml", join(place.cwd, "examples.test.yaml"));
  expect(await shell("sluice test", place)).toContain("4 passed, 0 failed");
});

test("the README's policy gives the verdict that it shows", async () => {
  const [policy, commands] = blocksOf("../README.md").filter(({ language }) => language !== "sh");
  const place = workspace();
  writeFileSync(join(place.cwd, "policy.yaml"), policy.text);
  expect(commands.text).toContain("$ sluice review");
  await followConsole(commands.text, place);
});

test("the example of config.md loads", async () => {
  const [{ text }] = blocksOf("config.md");
  const { spec } = await loadConfig(join(scratch({ "sluice.yaml": text }), "sluice.yaml"));
  const names = (await planLocally(spec)).plan.policies.map(({ name }) => name);
  expect(names).toContain("autoscaling.openshift.io/RunOnceDuration");
  expect(names).not.toContain("route.openshift.io/IngressAdmission");
});
