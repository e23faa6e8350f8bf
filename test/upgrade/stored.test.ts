import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { runSluice, startGateway } from "../support/gateway.ts";
import { oldProject, serveOld, ticket } from "./support.ts";

const contentsOf = (folder) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(`${folder}/${name}`, "utf8")]));

test("the test cases of 0.1.0 pass, with its config and plugins", async () => {
  const { code, stdout } = await runSluice(["test", oldProject()()]).ended;
  expect(stdout).toMatch(/\n10 passed, 0 failed\n$/);
  expect(code).toBe(0);
});

test("its config and plugins are served with its certificate folder, which stays as it is", async () => {
  const path = oldProject();
  const before = contentsOf(path("certs"));
  const { review } = await serveOld(path, { certDir: path("certs") });
  const object = ticket("evening", { row: "box" });
  expect((await review("/mutate", { object, user: "dana" })).patch).toEqual([
    { op: "add", path: "/metadata/annotations", value: { buyer: "dana" } },
  ]);
  expect(await review("/validate", { object, user: "dana" })).toMatchObject({
    allowed: true,
    warnings: [expect.stringContaining('"currency":"EUR"')],
  });
  expect(await review("/validate", { object, user: "lee" })).toMatchObject({ allowed: false, code: 403 });
  const shell = { apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "shop" } };
  expect(await review("/shells", { object: shell, operation: "CONNECT", subResource: "exec" })).toMatchObject({
    code: 451,
  });
  expect(contentsOf(path("certs"))).toEqual(before);
});

test("the folder's CA signs the next leaf", async () => {
  const path = oldProject();
  const before = contentsOf(path("certs"));
  // The default lifetime is shorter than the stored leaf's, so a start replaces that.
  const gateway = await startGateway({ certDir: path("certs") });
  onTestFinished(() => gateway.stop());
  const after = contentsOf(path("certs"));
  expect(after["ca.crt"]).toBe(before["ca.crt"]);
  expect(after["tls.crt"]).not.toBe(before["tls.crt"]);
  expect(new X509Certificate(after["tls.crt"]).verify(new X509Certificate(before["ca.crt"]).publicKey)).toBe(true);
});

test("its recording replays with no change, and shows one under another config", async () => {
  const path = oldProject();
  async function replay(config) {
    const flags = ["--config", path(config), "--state", path("state.yaml"), "-o", "json"];
    const { code, stdout } = await runSluice(["replay", ...flags, path("recording.jsonl")]).ended;
    return { code, ...JSON.parse(stdout) };
  }
  expect(await replay("sluice.yaml")).toMatchObject({ code: 0, totals: { reviews: 8, unchanged: 8 } });
  writeFileSync(path("wider.yaml"), readFileSync(path("sluice.yaml"), "utf8").replace("maxSeats: 4", "maxSeats: 9"));
  expect(await replay("wider.yaml")).toMatchObject({
    code: 1,
    changes: [{ name: "many", type: "now-allowed", plugin: "tickets" }],
  });
});
