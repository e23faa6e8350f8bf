import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod, POD_RULE } from "../support/plugins.ts";

const SAYING = `import word from "./word.mjs"; import { setTimeout } from "node:timers/promises";
  ${pluginSource(`async validate({ name }, { warn }) { if (name === "exit") process.exit(); await setTimeout(20); warn(word); }`)}`;

async function saying(word) {
  const gateway = await startGateway({ plugins: { say: SAYING }, files: { "word.mjs": `export default "${word}";` } });
  onTestFinished(() => gateway.stop("SIGKILL"));
  return {
    ...gateway,
    write: (name, text) => writeFileSync(join(gateway.folder, name), text),
    said: async () => (await gateway.review("/validate", { object: pod() })).warnings?.[0],
  };
}

test("a changed module takes over with no request lost, and the counts carry on", async () => {
  const gateway = await saying("old");
  const heard = [];
  const caller = async () => {
    while (heard.at(-1) !== "new") heard.push(await gateway.said());
  };
  const callers = Array.from({ length: 8 }, caller);
  await expect.poll(() => heard.length).toBeGreaterThan(0);
  gateway.write("word.mjs", 'export default "new";');
  await Promise.all(callers);

  expect(new Set(heard)).toEqual(new Set(["old", "new"]));
  const metric = await gateway.metrics();
  expect([metric("sluice_reviews_total"), metric("sluice_plugin_calls_total")]).toEqual([heard.length, heard.length]);
  expect(metric("sluice_config_reloads_total", { result: "success" })).toBe(1);
});

test("a bad module keeps the old one running, on a new worker too, and says why", async () => {
  const gateway = await saying("old");
  gateway.write("word.mjs", "export default {{");
  await expect.poll(gateway.logs).toMatch(/word\.mjs:1:\d+.*the old one keeps running/);
  expect((await gateway.metrics())("sluice_config_current")).toBe(0);
  await gateway.review("/validate", { object: pod("exit") });
  expect(await gateway.said()).toBe("old");

  gateway.write("word.mjs", 'export default "mended";');
  await expect.poll(gateway.said).toBe("mended");
  expect((await gateway.metrics())("sluice_config_current")).toBe(1);
});

test.each([
  ['{ "version": 1, "plugins": [{ "name": "a", "config": { "token": "s3cret" "b": 1 } }] }', "not valid JSON"],
  ['{ "version": 1, "tracing": { "endpoint": "ada:s3cret@collector" } }', "tracing.endpoint"],
])("a rejected config is logged once however often it is tried, without its values (%#)", async (text, cause) => {
  const gateway = await saying("old");
  gateway.write("config.json", text);
  const failures = async () => (await gateway.metrics())("sluice_config_reloads_total", { result: "failure" });
  await expect.poll(failures).toBe(2);
  const said = () => gateway.logs().match(/.*cannot reload.*/g);
  expect(said()).toEqual([expect.stringContaining(cause)]);
  expect(gateway.logs()).not.toContain("s3cret");
  gateway.child.kill("SIGHUP");
  await expect.poll(said).toHaveLength(2);
});

test("a changed config is loaded, and keys that need a restart are named", async () => {
  const gateway = await saying("old");
  gateway.write("config.json", '{ "version": 1, "plugin": [] }');
  await expect.poll(gateway.logs).toMatch(/config\.json:1: plugin: unknown key/);
  expect(await gateway.said()).toBe("old");

  gateway.write("other.mjs", pluginSource(`validate: (_, { warn }) => warn("other")`));
  gateway.write("config.json", '{ "version": 1, "plugins": [{ "name": "other", "module": "other.mjs" }] }');
  await expect.poll(gateway.said).toBe("other");
  await expect.poll(gateway.logs).toMatch(/"keys":\["shutdown"\].*only after a restart/);

  gateway.child.kill("SIGHUP");
  await expect
    .poll(async () => (await gateway.metrics())("sluice_config_reloads_total", { result: "success" }))
    .toBe(2);
});

/** Says its config's word, the thread, and how many reviews this plugin has seen. A pod named `held` waits for `go`. */
const COUNTING = `import { existsSync, readFileSync } from "node:fs"; import { threadId } from "node:worker_threads";
  import { setTimeout } from "node:timers/promises";
  export default ({ word, file, loop, exit }) => {
    let seen = 0;
    while (loop) console.log("looping"), Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    if (exit) process.exit();
    if (file) word = readFileSync(new URL(file, import.meta.url), "utf8");
    return { rules: [${JSON.stringify(POD_RULE)}], async validate({ name }, { warn }) {
      while (name === "held" && !existsSync(new URL("go", import.meta.url))) await setTimeout(10);
      warn([word, threadId, ++seen].join());
    } };
  };`;

async function counting(...entries) {
  const pluginsOf = (list) => list.map(([name, config, mode]) => ({ name, module: "count.mjs", config, mode }));
  const files = { "count.mjs": COUNTING, "word.txt": "first" };
  const gateway = await startGateway({ config: { plugins: pluginsOf(entries) }, files });
  onTestFinished(() => gateway.stop("SIGKILL"));
  const write = (name, text) => writeFileSync(join(gateway.folder, name), text);
  const said = async (name?) =>
    (await gateway.review("/validate?timeout=60s", { object: pod(name) })).warnings.map((it) => it.split(","));
  return {
    ...gateway,
    write,
    said,
    words: async (name?) => (await said(name)).map(([word]) => word).join(),
    configure: (...list) => write("config.json", JSON.stringify({ version: 1, plugins: pluginsOf(list) })),
  };
}

test("a change of configs, modes and order keeps the workers, and the plugins that it does not touch", async () => {
  const gateway = await counting(["a", { word: "a" }], ["b", { word: "b" }], ["gone", { word: "gone" }]);
  const [[, thread]] = await gateway.said();
  gateway.configure(["new", { word: "new" }], ["b", { word: "changed" }], ["a", { word: "a" }, "warn"]);
  await expect.poll(gateway.logs).toMatch(/"added":\["new"\],"changed":\["b","a"\],"removed":\["gone"\]/);
  expect(await gateway.said()).toEqual([
    ["new", thread, "1"],
    ["changed", thread, "1"],
    ["a", thread, "2"],
  ]);
  const calls = async (plugin) => (await gateway.metrics())("sluice_plugin_calls_total", { plugin });
  expect(await Promise.all(["a", "b", "new"].map(calls))).toEqual([2, 2, 1]);
  expect((await gateway.probe("/metrics")).text).not.toContain('"gone"');
});

test("a review is judged by one plan from start to end", async () => {
  const gateway = await counting(["a", { word: "old" }], ["b", { word: "old" }]);
  const held = gateway.words("held");
  await expect.poll(async () => (await gateway.metrics())("sluice_queue_wait_seconds_count")).toBe(1);
  gateway.configure(["b", { word: "new" }]);
  await expect.poll(gateway.words).toBe("new");
  gateway.write("go", "");
  expect(await held).toBe("old,old");
});

test("a plugin that loops or exits while it is made holds up neither reviews nor the next config", async () => {
  const gateway = await counting(["a", { word: "old" }]);
  gateway.configure(["a", { exit: true }]);
  await expect.poll(gateway.logs).toMatch(/plugin a: it ended its thread.*the old one keeps running/);
  gateway.configure(["a", { loop: true }]);
  await expect.poll(gateway.logs).toContain("looping");
  expect(await gateway.words()).toBe("old");
  gateway.configure(["a", { word: "new" }]);
  await expect.poll(gateway.words).toBe("new");
  expect((await gateway.metrics())("sluice_worker_replacements_total")).toBe(0);
});

test("SIGHUP calls a plugin's function again, on the same workers", async () => {
  const gateway = await counting(["a", { file: "word.txt" }]);
  const [[, thread]] = await gateway.said();
  gateway.write("word.txt", "second");
  for (let count = 0; count < 20; count++) gateway.child.kill("SIGHUP");
  await expect.poll(async () => (await gateway.said())[0].slice(0, 2)).toEqual(["second", thread]);
});
