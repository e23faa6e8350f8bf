import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { releaseReader, setAbandoned } from "../../src/snapshot/memory.ts";
import { SnapshotReader } from "../../src/snapshot/reader.ts";
import { byTags, names, open, thing, things } from "./support.ts";

describe("the log", () => {
  test("memory stays flat under churn, unless a reader has stopped", () => {
    const { memory, mirror, put, viewOf } = open();
    const churn = (rounds) => {
      for (let at = 0; at < rounds; at++) put(thing(`t${at % 20}`, "x", { at }));
      return mirror.report().bytes.resident;
    };
    const settled = churn(2000);
    expect(churn(10_000)).toBeLessThanOrEqual(settled + (16 << 10));
    const stopped = new SnapshotReader(memory, 1);
    const pinned = churn(2000);
    expect(pinned).toBeGreaterThan(settled + 100_000);
    expect(viewOf(things, stopped).list()).toHaveLength(20);
    releaseReader(memory, 1);
    expect(churn(10_000)).toBe(pinned);
  });

  test("a list is swapped in whole", () => {
    const { source, reader, view, put } = open();
    put(thing("old"));
    const staged = source.sinkOf().replace();
    staged.add([thing("new")]);
    reader.catchUp();
    expect(names(view.list())).toEqual(["old"]);
    staged.commit();
    reader.catchUp();
    expect(names(view.list())).toEqual(["new"]);
  });

  test("any text round-trips, half a surrogate pair and a byte-order mark included", () => {
    const text = fc.string({
      unit: fc.constantFrom("a", "😀", "\ud83d", "\ude00", "\ufeff", "\0", "é"),
      maxLength: 60,
      size: "max",
    });
    const { view, put } = open([byTags]);
    const roundTrips = (value) => {
      const object = thing("a", "x", { tags: [value], big: 9007199254740993n, empty: [] });
      put(object);
      expect(view.byIndex("tag", value)).toEqual([object]);
    };
    fc.assert(fc.property(text, roundTrips), { seed: 2, numRuns: 200 });
  });
});

describe("a table", () => {
  test("keeps a reader's parsed objects within 4 MiB of JSON, however many it reads", () => {
    const { view: table, put } = open();
    const all = Array.from({ length: 100 }, (_, at) => `t${at}`);
    for (const name of all) put(thing(name, "x", { text: "x".repeat(64 << 10) }));
    const newestFirst = all.map((name) => table.get(name, "x")).reverse();
    const kept = newestFirst.filter((object) => table.get(object.metadata.name, "x") === object);
    expect(kept).toHaveLength(63);
  });

  test("keeps only the declared fields, through lists, and frozen", () => {
    const { view: table, put } = open([{ ...things, fields: ["spec.items.name", "spec.none"] }]);
    put(thing("a", "x", { spec: { items: [{ name: "n", other: 1 }], none: [], dropped: true }, status: {} }));
    expect(table.get("a", "x")).toEqual(thing("a", "x", { spec: { items: [{ name: "n" }], none: [] } }));
    expect(() => table.get("a", "x").spec.items.push(1)).toThrow(TypeError);
  });

  test.each([[undefined], [["data", "stringData", "metadata"]]])(
    "never holds a Secret's data (fields %j)",
    (fields) => {
      const secrets = { apiVersion: "v1", kind: "Secret", resource: "secrets", fields };
      const { memory, view: table, put } = open([secrets]);
      const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2", kept: "yes" };
      put(
        { metadata: { name: "s", annotations }, data: { password: "hunter2" }, stringData: { again: "hunter2" } },
        secrets,
      );
      expect(table.get("s").metadata.annotations).toEqual({ kept: "yes" });
      expect(Buffer.from(memory.buffer, 0, 1 << 20).includes("hunter2")).toBe(false);
    },
  );
});

describe("a derived value", () => {
  function counted(read) {
    const opened = open([{ ...byTags, fields: ["tags"] }]);
    // A reader's first read of a log counts as a change to it.
    opened.view.byIndex("tag", "");
    const derive = opened.reader.dependencies.createMemo(opened.view);
    let builds = 0;
    const build = (table) => (read(table, derive), ++builds);
    return { ...opened, builds: () => derive(build) };
  }
  const tagged = (name, ...tags) => thing(name, "x", { tags });

  test("is rebuilt when the object that it read appears, changes or goes, and not for others", () => {
    const { builds, put, remove } = counted((table) => table.get("a", "x"));
    const after = (change) => (change(), builds());
    expect(builds()).toBe(1);
    expect(after(() => put(tagged("b")))).toBe(1);
    expect(after(() => put(tagged("a")))).toBe(2);
    expect(after(() => put({ ...tagged("a"), status: "not kept" }))).toBe(2);
    expect(after(() => put(tagged("a", "red")))).toBe(3);
    expect(after(() => remove(tagged("a")))).toBe(4);
  });

  test("follows an index key through another derived value, and ignores compaction", () => {
    const reds = (table) => table.byIndex("tag", "red");
    const { builds, put } = counted((_, derive) => derive(reds));
    put(tagged("a", "red"));
    expect(builds()).toBe(1);
    for (let at = 0; at < 500; at++) put(tagged("b", at % 2 ? "blue" : "green"));
    expect(builds()).toBe(1);
    put(tagged("a", "blue"));
    expect(builds()).toBe(2);
  });

  test("is kept for a bounded number of keys", () => {
    const derive = open().reader.dependencies.createMemo(undefined);
    const build = () => ({});
    const newestFirst = Array.from({ length: 5000 }, (_, at) => [`${at}`, derive(build, `${at}`)]).reverse();
    expect(newestFirst.filter(([key, value]) => derive(build, key) === value)).toHaveLength(2048);
  });

  test("is not served once no one keeps the snapshot current", () => {
    const { builds, memory, reader } = counted((table) => table.list());
    builds();
    setAbandoned(memory, true);
    reader.catchUp();
    expect(builds).toThrow(/stale/);
  });
});
