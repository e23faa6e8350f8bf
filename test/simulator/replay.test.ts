import { createWriteStream, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { expect, test } from "vitest";
import { HEADER } from "../../src/recording/format.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest } from "../support/requests.ts";
import { replay, scratch, startRecording } from "../recording/support.ts";

const replicas = (most) =>
  pluginSource(`validate({ object }, { deny }) {
    if (JSON.parse(JSON.stringify(object)).spec.size > ${most}) deny("over ${most}");
  }`);
const labelling = (labels) => pluginSource(`mutate({ object }) { object.metadata.labels = ${labels}; }`);
const containers = [{ name: "app", env: [{ name: "DB_PASSWORD", value: "correct horse" }] }];
const sized = (size, namespace = "shop") => ({
  ...pod(),
  metadata: { name: `p${size}`, namespace },
  spec: { size, containers },
});

/** Sends each of `[path, input]`, and returns the folder of the recording. */
async function recorded(options, calls) {
  const gateway = await startRecording(options);
  for (const [path, input] of calls) await gateway.review(path, input);
  await gateway.stop();
  return gateway.directory;
}

const lineOf = (input, verdict = { allowed: true }) =>
  `${JSON.stringify({ time: "", phase: "validate", path: "/validate", plugins: [], request: admissionRequest(input), verdict, removed: [] })}\n`;

test("a tightened rule gives exactly the reviews that it now refuses, and no change gives none", async () => {
  const team = labelling(`{ team: "a" }`);
  const inputs = Array.from({ length: 12 }, (_, size) => ({
    object: sized(size, size < 8 ? "shop" : "bank"),
    user: size % 2 ? "bob" : "alice",
  }));
  const calls = inputs.flatMap((input) => ["/mutate", "/validate"].map((path) => [path, input]));
  const folder = await recorded({ plugins: { team, size: replicas(9) } }, calls);

  const [same, tighter, looser, relabelled, unlabelled] = await Promise.all(
    [
      { team, size: replicas(9) },
      { team, size: replicas(4) },
      { team },
      { team: labelling(`{ team: "b" }`), size: replicas(9) },
      { size: replicas(9) },
    ].map((plugins) => replay(folder, plugins)),
  );
  expect(same).toMatchObject({ code: 0, report: { totals: { reviews: 24, unchanged: 24 }, changes: [], doubts: [] } });
  expect(tighter).toMatchObject({ code: 1, report: { doubts: [] } });
  expect(tighter.report.changes).toMatchObject(
    [5, 6, 7, 8, 9].map((size) => ({ name: `p${size}`, type: "now-refused", plugin: "size", message: "over 4" })),
  );
  expect(tighter.report.groups.map(({ namespace, user, count }) => [namespace, user, count])).toEqual([
    ["bank", "alice", 1],
    ["bank", "bob", 1],
    ["shop", "alice", 1],
    ["shop", "bob", 2],
  ]);
  expect(looser.report.changes).toMatchObject(
    ["p10", "p11"].map((name) => ({ name, type: "now-allowed", plugin: "size" })),
  );
  const patch = (team) => [{ op: "add", path: "/metadata/labels", value: { team } }];
  const changed = { type: "patch-changed", plugin: "team", patchRemoved: patch("a") };
  expect(relabelled.report.changes).toMatchObject(inputs.map(() => ({ ...changed, patchAdded: patch("b") })));
  expect(unlabelled.report.changes).toMatchObject(inputs.map(() => ({ ...changed, patchAdded: [] })));
});

test("what cannot be judged faithfully is told apart from changes", async () => {
  const plugins = (more) => ({
    random: pluginSource(`mutate({ object }) {
      object.metadata.labels = { id: String(Math.random()), at: new Date().toISOString(), ${more} };
    }`),
    horse: pluginSource(`validate({ name, object }, { deny }) {
      if (name === "p1") throw new Error("oops");
      if (name === "p3" && object.spec.containers[0].env[0].value.length > 20) deny("too long");
    }`),
    json: pluginSource(`validate({ object }) { JSON.parse(atob(object.data.config)); }`, { resources: ["secrets"] }),
  });
  const secret = { ...pod(), kind: "Secret", spec: undefined, data: { config: btoa("{}") } };
  const folder = await recorded({ plugins: plugins("") }, [
    ["/mutate", { object: sized(0) }],
    ...[sized(0), sized(1), sized(3), secret].map((object) => ["/validate", { object }]),
  ]);
  const [same, changed] = await Promise.all(["", "more: 'x'"].map((more) => replay(folder, plugins(more))));
  expect(same).toMatchObject({ code: 0, report: { totals: { reviews: 5, unchanged: 1, changed: 0 } } });
  expect(
    same.report.doubts.map(({ reason, mayChange, reviews }) => [reason, mayChange, reviews.map(({ name }) => name)]),
  ).toEqual([
    ["removed-values", 1, ["web", "p3"]],
    ["varying-patch", 0, ["p0"]],
    ["recorded-fault", 0, ["p1"]],
  ]);
  expect(changed).toMatchObject({ code: 1, report: { changes: [{ type: "patch-changed", plugin: "random" }] } });
});

test("a call to one of several webhooks is compared with the same plugins", async () => {
  const plugins = { size: replicas(1), lenient: pluginSource("validate() {}", { path: "/lenient" }) };
  const folder = await recorded({ plugins }, [["/lenient", { object: sized(5) }]]);
  expect((await replay(folder, plugins)).report.totals).toMatchObject({ reviews: 1, unchanged: 1 });
  const { report } = await replay(folder, { ...plugins, added: replicas(2) });
  expect(report.changes).toMatchObject([{ plugin: "added", type: "now-refused" }]);
});

test("users' text stays text, and a bad line is named while the others are judged", async () => {
  const user = "eve\u001b[2J\nsize\u202e";
  const file = join(scratch(), "r.jsonl");
  writeFileSync(file, `\uFEFF${HEADER}{"hunter2\n${lineOf({ object: sized(5), user })}`.replaceAll("\n", "\r\n"));
  const { code, stdout, stderr } = await replay(file, { size: replicas(1) }, { args: [] });
  expect([code, stderr]).toEqual([2, `sluice: ${file}:2: the line is not a JSON object\n`]);
  expect(stdout.split("\n")[1].split(/ {3,}/)).toEqual([
    "size",
    "shop",
    String.raw`"eve\u001b[2J\nsize\u202e"`,
    "now-refused",
    "1",
    '"over 1"',
  ]);
});

test("100,000 reviews replay in a heap a quarter of their size", { timeout: 600_000 }, async () => {
  const folder = scratch();
  function* lines() {
    yield HEADER;
    const line = lineOf({ object: { ...sized(7), padding: "x".repeat(2500) }, user: "USER" });
    for (let at = 0; at < 100_000; at++) yield line.replace("USER", `u${at}`).replace('"size":7', `"size":${at % 10}`);
  }
  await pipeline(lines, createWriteStream(join(folder, "large.jsonl")));
  const env = { NODE_OPTIONS: "--max-old-space-size=64" };
  const { code, report } = await replay(folder, { size: replicas(4) }, { env });
  expect(code).toBe(1);
  expect(report.totals).toMatchObject({ reviews: 100_000, changed: 50_000, unchanged: 50_000, ungrouped: 40_000 });
  expect([report.groups.length, report.changes.length]).toEqual([10_000, 1000]);
});
