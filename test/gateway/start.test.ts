import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defaultWorkers } from "../../src/gateway/pool/size.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";
import { pluginSource, pod, POD_RULE } from "../support/plugins.ts";

const WITH_MODULE = "version: 1\nplugins:\n  - name: mine\n    module: mine.mjs\n";

function serve(files, args = []) {
  const cwd = folderWith({ "config.yaml": "version: 1", "state.yaml": "", ...files });
  const common = ["--config", "config.yaml", "--state", "state.yaml", "--cert-dir", "certs"];
  return runSluice(["serve", ...common, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0", ...args], { cwd })
    .ended;
}

describe("a bad start ends with one message that names the place", () => {
  const config = (text) => ({ "config.yaml": text });
  const module = (source) => ({ "config.yaml": WITH_MODULE, "mine.mjs": source });

  test.each([
    ["an unknown key", config("version: 1\nlimits:\n  maxBody: 3\n"), /config\.yaml:3: limits\.maxBody: unknown key/],
    ["another version", config("version: 2\n"), /config\.yaml:1: version: expected 1/],
    ["an empty config", config("# nothing\n"), /config\.yaml: the config is empty/],
    ["broken YAML", config("version: 1\nplugins: [\n"), /config\.yaml:\d/],
    ["an unknown profile", config("version: 1\nprofiles: [nope]\n"), /config\.yaml:2: profiles\[0\].*openshift/],
    [
      "a misspelt plugin",
      config("version: 1\nplugins:\n- name: SecurityContextConstraints\n"),
      /:3: .*did you mean security/,
    ],
    ["a plugin listed twice", { ...module(""), ...config(`${WITH_MODULE}  - name: mine\n`) }, /:5: .*listed twice/],
    ["a missing module", config(WITH_MODULE), /config\.yaml:4: .*mine\.mjs does not exist/],
    ["a syntax error", module("\nexport default {{"), /mine\.mjs:2:\d+: /],
    ["a missing import", module('import "no-such-package";'), /mine\.mjs:1:\d+: .*no-such-package/],
    ["a module that throws", module('\n\nthrow new Error("early");'), /mine\.mjs:3\): early/],
    ["no default export", module("export const rules = [];"), /mine\.mjs\): the default export must be/],
    ["no hook", module(pluginSource("validat() {}")), /neither mutate nor validate/],
    ["a wrong rule", module(pluginSource("validate() {}", { operations: ["create"] })), /rules\[0\]\.operations\[0\]/],
    ["a nameless object in the state", { "state.yaml": "\napiVersion: v1\nkind: Pod\n" }, /state\.yaml:2/],
  ])("%s", async (_, files, message) => {
    const { code, stderr } = await serve(files);
    expect({ code, lines: stderr.trim().split("\n") }).toEqual({ code: 2, lines: [expect.stringMatching(message)] });
  });

  test.each([
    [["--workers", "0"], /--workers.*whole number/],
    [["--listen", "8443"], /--listen.*HOST:PORT/],
    [["--kubeconfig", "k"], /--state.*--kubeconfig/],
    [["--client-ca", "config.yaml"], /--client-ca: config\.yaml/],
    [["--nope"], /--nope/],
  ])("the flags %j", async (args, message) => {
    expect(await serve({}, args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

test("users' modules may be .ts, .js or CommonJS, take a config, and import files and Sluice itself", async () => {
  const rules = JSON.stringify([POD_RULE]);
  const gateway = await startGateway({
    config: {
      plugins: [
        { name: "typed", module: "typed.ts", config: { word: "one" } },
        { name: "plain", module: "plain.js" },
        { name: "common", module: "common.js" },
      ],
    },
    files: {
      "typed.ts": `import { definePlugin } from "sluice-gateway";
        import { suffix } from "./lib/suffix.ts";
        export default (config: { word: string }) => definePlugin({ rules: ${rules}, validate: (_, { warn }) => warn(config.word + suffix) });`,
      "lib/suffix.ts": `import { readFileSync } from "node:fs";
        export const suffix: string = readFileSync(new URL("suffix.txt", import.meta.url), "utf8");`,
      "lib/suffix.txt": "!",
      "plain.js": `import two from "two"; ${pluginSource("validate: (_, { warn }) => warn(two)")}`,
      "node_modules/two/index.js": `module.exports = "two";`,
      "common.js": `module.exports = { rules: ${rules}, validate: (_, { warn }) => warn(require("node:path").basename("/three")) };`,
    },
  });
  const { warnings } = await gateway.review("/validate", { object: pod() });
  await gateway.stop();
  expect(warnings).toEqual(["one!", "two", "three"]);
});

test.each([
  [{ "cpu.max": "300000 100000\n" }, 2],
  [{ "cpu.max": "50000 100000\n" }, 1],
  [{ "cpu.max": "max 100000\n" }, 4],
  [{ "v1/cpu/cpu.cfs_quota_us": "250000\n", "v1/cpu/cpu.cfs_period_us": "100000\n" }, 2],
  [{ "v1/cpu/cpu.cfs_quota_us": "-1\n", "v1/cpu/cpu.cfs_period_us": "100000\n" }, 4],
])("on a host of 64 CPUs, the quota %j gives %d workers", (files, workers) => {
  expect(defaultWorkers(join(folderWith(files), "cpu.max" in files ? "" : "v1"), 64)).toBe(workers);
});
