import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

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
