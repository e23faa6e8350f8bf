import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { replay, scratch, startRecording } from "../recording/support.ts";
import { startCluster } from "../support/cluster.ts";
import { pluginSource } from "../support/plugins.ts";

const MAPS = "/api/v1/namespaces/default/configmaps";
const RULE = { resources: ["configmaps"], operations: ["CREATE", "UPDATE", "DELETE"] };
const POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  rules: [{ level: "RequestResponse", namespaces: ["default"] }],
};

const pluginsWith = (most, team = "a") => ({
  team: pluginSource(`mutate({ object }) { if (object) object.metadata.labels = { team: "${team}" }; }`, RULE),
  size: pluginSource(
    `validate({ object, oldObject }, { deny }) {
      if (object?.data?.size - (oldObject?.data.size ?? 0) > ${most}) deny("grows by over ${most}: " + object.data.password);
    }`,
    RULE,
  ),
});

test("a real audit log, and the recording made beside it, replay against the live cluster", async () => {
  const folder = scratch({ "policy.json": POLICY });
  const log = join(folder, "audit.log");
  const cluster = await startCluster({
    args: [`--audit-policy-file=${join(folder, "policy.json")}`, `--audit-log-path=${log}`],
  });
  onTestFinished(() => cluster.stop());
  const gateway = await startRecording({ plugins: pluginsWith(10), kubeconfig: cluster.kubeconfig, register: true });
  const map = (name, size) => ({ metadata: { name }, data: { size: `${size}`, password: "hunter2-hunter2" } });
  const send = async (...call) => (await cluster.request(...call)).status;
  // Both webhooks must have reached the API server, and what was logged before that is left out.
  await expect.poll(() => send("POST", `${MAPS}?dryRun=All`, map("probe", 99))).toBe(403);
  await expect
    .poll(async () => (await cluster.request("POST", `${MAPS}?dryRun=All`, map("probe", 1))).body.metadata.labels)
    .toEqual({ team: "a" });

  expect([
    await send("POST", MAPS, map("small", 1), { as: "bob", groups: ["system:masters"] }),
    await send("POST", MAPS, map("medium", 7)),
    await send("POST", MAPS, map("large", 20)),
    await send("PUT", `${MAPS}/medium`, map("medium", 8)),
    await send("PUT", `${MAPS}/small`, map("small", 9)),
    await send("PATCH", `${MAPS}/small`, { data: { size: "19" } }),
    await send("POST", MAPS, map("forbidden", 1), { as: "nobody" }),
    await send("POST", MAPS, map("small", 1)),
    await send("DELETE", `${MAPS}/medium`),
    await send("GET", `${MAPS}/the-end`),
  ]).toEqual([201, 201, 403, 200, 200, 200, 403, 409, 200, 404]);
  await expect.poll(() => readFileSync(log, "utf8")).toMatch(/ResponseComplete.*the-end/);
  await gateway.stop();
  const lines = readFileSync(log, "utf8")
    .split("\n")
    .filter((line) => !line.includes("dryRun=All"));
  const unlogged = JSON.parse(lines.find((line) => /ResponseComplete.*"verb":"create".*"medium"/.test(line)));
  lines.push(JSON.stringify({ ...unlogged, level: "Metadata", requestObject: undefined, responseObject: undefined }));
  writeFileSync(`${log}.gz`, gzipSync(lines.join("\n")));

  const source = ["--kubeconfig", cluster.kubeconfig];
  const [same, tighter, looser, recording] = await Promise.all([
    replay(`${log}.gz`, pluginsWith(10), { source }),
    replay(`${log}.gz`, pluginsWith(5), { source }),
    replay(`${log}.gz`, pluginsWith(50, "b")),
    replay(gateway.directory, pluginsWith(10), { source }),
  ]);
  expect(same).toMatchObject({ code: 0, report: { totals: { unchanged: 6, changed: 0 } } });
  expect(same.report.doubts.map(({ reason }) => reason)).toEqual([
    "patch-request",
    "before-admission",
    "failed-elsewhere",
    "no-body",
  ]);
  expect(tighter.report.changes).toMatchObject([
    { operation: "CREATE", name: "medium", type: "now-refused", plugin: "size" },
    { operation: "UPDATE", name: "small", type: "now-refused", plugin: "size" },
  ]);
  expect(tighter.report.doubts[0].reviews).toMatchObject([{ name: "small", type: "now-refused" }]);
  expect(tighter.stdout).not.toContain("hunter2");
  expect(looser.report.changes.slice(0, 3)).toMatchObject([
    { name: "small", user: "bob", type: "patch-changed", plugin: "team" },
    { name: "medium", type: "patch-changed" },
    { name: "large", type: "now-allowed" },
  ]);
  expect(recording).toMatchObject({ code: 0, report: { totals: { changed: 0 } } });
  expect(recording.report.totals.unchanged).toBeGreaterThan(10);
});
