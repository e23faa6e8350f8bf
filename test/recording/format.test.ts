import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { entriesOf } from "../../src/recording/read.ts";
import { pluginSource } from "../support/plugins.ts";
import { replay, scratch } from "./support.ts";

/** Written by `sluice serve`. Every release must open it, so it is never made again. */
const VERSION_1 = fileURLToPath(new URL("fixtures/version-1.jsonl", import.meta.url));

async function read(file) {
  const entries = [];
  for await (const entry of entriesOf(file)) entries.push(entry);
  return entries;
}

test("a recording of version 1 opens, and replays", async () => {
  expect((await read(VERSION_1)).map(({ review }) => review)).toMatchObject([
    { phase: "mutate", verdict: { patch: [{ op: "add", path: "/metadata/labels", value: { team: "café" } }] } },
    { phase: "validate", verdict: { allowed: false, refusal: { code: 403, message: "no", plugin: "rule" } } },
    { request: { object: { kind: "Secret" } }, removed: ["/request/object/data/key"] },
  ]);
  const rule = pluginSource(`mutate({ object }) { object.metadata.labels = { team: "café" }; }`);
  const { report } = await replay(VERSION_1, { rule });
  expect(report).toMatchObject({ totals: { unchanged: 2 }, changes: [{ name: "bad", type: "now-allowed" }] });
});

test("a later version is refused by name", async () => {
  const text = readFileSync(VERSION_1, "utf8").replace('"version":1', '"version":2');
  const { code, stderr } = await replay(scratch({ "next.jsonl": text }), {});
  expect(code).toBe(2);
  expect(stderr).toMatch(/next\.jsonl:1: the recording is of version 2, and this release reads up to version 1/);
});

test("a file cut at any byte opens up to the cut", async () => {
  const whole = readFileSync(VERSION_1);
  const reviews = (await read(VERSION_1)).map(({ review }) => review);
  const ends = [...whole.keys()].filter((at) => whole[at] === 0x0a).slice(1);
  const file = join(scratch(), "cut.jsonl");
  for (let size = 0; size <= whole.length; size++) {
    writeFileSync(file, whole.subarray(0, size));
    const entries = (await read(file)).filter(({ type }) => type !== "note");
    expect(entries.map(({ review }) => review)).toEqual(reviews.filter((_, at) => ends[at] <= size));
  }
});

test("so does a gzipped one", async () => {
  const whole = gzipSync(readFileSync(VERSION_1));
  const file = join(scratch(), "cut.jsonl.gz");
  const counts = [];
  for (let size = 0; size <= whole.length; size++) {
    writeFileSync(file, whole.subarray(0, size));
    const types = (await read(file)).map(({ type }) => type);
    expect(types).not.toContain("fault");
    counts.push(types.filter((type) => type === "review").length);
  }
  expect([...new Set(counts)]).toEqual([0, 1, 2, 3]);
});
