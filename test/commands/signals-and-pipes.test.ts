import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";

const POD = { object: { apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "shop" } } };
const plugin = (hook, start = "") => `${start}
  export default {
    rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
    validate() { ${hook} },
  };`;
const chatty = plugin(`for (let n = 0; n < 50; n++) console.log("x".repeat(9000)), console.error("y".repeat(9000));`);

test.each(["pause", "destroy"])(
  "after a %s of its output, serve judges, counts what it drops and exits 0",
  async (act) => {
    const gateway = await startGateway({ plugins: { chatty } });
    for (const stream of [gateway.child.stdout, gateway.child.stderr]) stream[act]();
    for (let count = 0; count < 10; count++) expect((await gateway.review("/validate", POD)).allowed).toBe(true);
    expect((await gateway.metrics())("sluice_log_lines_dropped_total")).toBeGreaterThan(0);
    gateway.child.kill("SIGTERM");
    expect(await once(gateway.child, "exit")).toEqual([0, null]);
    await gateway.stop();
  },
);

test("no signal ends serve while it starts or drains, or opens the inspector", async () => {
  const signals = `for (const name of ["SIGHUP", "SIGUSR1", "SIGUSR2", "SIGPIPE"]) process.kill(process.pid, name);`;
  const gateway = await startGateway({
    plugins: { signalling: plugin("", signals) },
    config: { shutdown: { delaySeconds: 1 } },
    env: { NODE_OPTIONS: "--inspect-port=127.0.0.1:0" },
  });
  gateway.child.kill("SIGTERM");
  await expect.poll(gateway.logs).toContain("shutting down");
  const timer = setInterval(() => ["SIGINT", "SIGTERM", "SIGHUP"].forEach((name) => gateway.child.kill(name)), 5);
  const { code, stderr } = await gateway.stop().finally(() => clearInterval(timer));
  expect(code).toBe(0);
  expect(stderr).not.toContain("Debugger");
});

test("a command whose reader has left ends quietly", async () => {
  const config = join(folderWith({ "config.json": { version: 1, profiles: ["openshift"] } }), "config.json");
  const { child, ended } = runSluice(["manifests", "--config", config, "--image", "sluice:1"]);
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
