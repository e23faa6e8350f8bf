import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { planTables } from "../../src/snapshot/layout.ts";
import { createSnapshotMemory, releaseReader } from "../../src/snapshot/memory.ts";
import { SnapshotReader } from "../../src/snapshot/reader.ts";
import { SnapshotWriter } from "../../src/snapshot/writer.ts";

const things = { apiVersion: "v1", kind: "Thing", resource: "things" };
const thing = (name, namespace, more = {}) => ({
  apiVersion: "v1",
  kind: "Thing",
  metadata: { name, namespace },
  ...more,
});

function open(need = {}, { maxBytes = 1 << 20, segmentBytes = 2048 } = {}) {
  const memory = createSnapshotMemory(maxBytes, segmentBytes);
  const layouts = planTables([{ ...things, ...need }]);
  const [layout] = layouts;
  const writer = new SnapshotWriter(memory, layouts);
  writer.setStatus(layout, "synced");
  const reader = new SnapshotReader(memory, layouts, 0);
  const publishing = (verb) => (object) => (writer[verb](layout, object), reader.catchUp());
  return {
    memory,
    layouts,
    layout,
    writer,
    reader,
    table: reader.tables[0],
    put: publishing("put"),
    remove: publishing("delete"),
  };
}

const byTags = { indexes: { tag: (object) => object.tags } };

describe("the log", () => {
  const anyThing = fc
    .tuple(
      fc.constantFrom("a", "b", "c", "d", "e", "f"),
      fc.constantFrom("x", "y"),
      fc.subarray(["red", "blue"]),
      fc.string({ maxLength: 200, size: "max" }),
    )
    .map(([name, namespace, tags, text]) => thing(name, namespace, { tags, text }));
  const step = fc.oneof(
    { weight: 8, arbitrary: fc.record({ put: anyThing }) },
    { weight: 2, arbitrary: fc.record({ remove: anyThing }) },
    fc.record({ list: fc.array(anyThing, { maxLength: 8 }) }),
    { weight: 2, arbitrary: fc.record({ check: fc.nat(2), restart: fc.boolean() }) },
  );

  test("readers that lag, or start late, agree with a plain map through compaction and reuse", () => {
    const key = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
    const agree = (steps) => {
      const { memory, layouts, layout, writer } = open(byTags);
      const readers = [0, 1, 2].map((id) => new SnapshotReader(memory, layouts, id));
      let model = new Map();
      for (const { put, remove, list, check, restart } of [...steps, { check: 0 }]) {
        if (put) {
          writer.put(layout, put);
          model.set(key(put), put);
        } else if (remove) {
          writer.delete(layout, remove);
          model.delete(key(remove));
        } else if (list) {
          const staged = writer.replace(layout);
          staged.add(list);
          staged.commit();
          model = new Map(list.map((object) => [key(object), object]));
        } else {
          if (restart) readers[check] = new SnapshotReader(memory, layouts, check);
          readers[check].catchUp();
          const [table] = readers[check].tables;
          const sorted = [...model.keys()].sort().map((it) => model.get(it));
          expect(table.list()).toEqual(sorted);
          expect(table.list("x")).toEqual(sorted.filter(({ metadata }) => metadata.namespace === "x"));
          expect(table.byIndex(0, "red")).toEqual(sorted.filter(({ tags }) => tags.includes("red")));
          expect(table.get("a", "y")).toEqual(model.get("y/a"));
        }
      }
    };
    fc.assert(fc.property(fc.array(step, { maxLength: 300, size: "max" }), agree), { seed: 1, numRuns: 60 });
  });

  test("memory stays flat under churn, unless a reader has stopped", () => {
    const { memory, layouts, writer, put } = open();
    const churn = (rounds) => {
      for (let at = 0; at < rounds; at++) put(thing(`t${at % 20}`, "x", { at }));
      return writer.bytes.resident;
    };
    const settled = churn(2000);
    expect(churn(10_000)).toBeLessThanOrEqual(settled + 2 * 2048);
    const stopped = new SnapshotReader(memory, layouts, 1);
    const pinned = churn(2000);
    expect(pinned).toBeGreaterThan(settled + 100_000);
    expect(stopped.tables[0].list()).toHaveLength(20);
    releaseReader(memory, 1);
    expect(churn(10_000)).toBe(pinned);
  });

  test("a list is swapped in whole", () => {
    const { writer, layout, reader, table, put } = open();
    put(thing("old"));
    const staged = writer.replace(layout);
    staged.add([thing("new")]);
    reader.catchUp();
    expect(table.list()).toEqual([thing("old")]);
    staged.commit();
    reader.catchUp();
    expect(table.list()).toEqual([thing("new")]);
  });

  test("any text round-trips, half a surrogate pair and a byte-order mark included", () => {
    const text = fc.string({
      unit: fc.constantFrom("a", "😀", "\ud83d", "\ude00", "\ufeff", "\0", "é"),
      maxLength: 60,
      size: "max",
    });
    const roundTrips = (value) => {
      const { table, put } = open(byTags);
      const object = thing("a", "x", { tags: [value], big: 9007199254740993n, empty: [] });
      put(object);
      expect(table.byIndex(0, value)).toEqual([object]);
    };
    fc.assert(fc.property(text, roundTrips), { seed: 2, numRuns: 200 });
  });

  test("a snapshot that is full, or an object that is too large, names the limit", () => {
    const { put } = open({}, { maxBytes: 4096 });
    expect(() => put(thing("big", "x", { text: "x".repeat(3000) }))).toThrow(/over the limit/);
    expect(() => Array.from({ length: 99 }, (_, at) => put(thing(`t${at}`)))).toThrow(/snapshot\.maxMiB/);
  });
});

describe("a table", () => {
  test.each(["syncing", "forbidden", "stale", "full"])("gives no answer while %s", (status) => {
    const { writer, layout, reader, table } = open(byTags);
    writer.setStatus(layout, status);
    reader.catchUp();
    for (const read of [() => table.get("a"), () => table.list(), () => table.byIndex(0, "red")]) {
      expect(read).toThrow(`the snapshot of things is not usable (${status})`);
    }
  });

  test("an index that could not read an object answers nothing until that object is mended", () => {
    const { table, put } = open(byTags);
    put(thing("odd", "x"));
    expect(() => table.byIndex(0, "red")).toThrow("cannot read x/odd");
    put(thing("odd", "x", { tags: ["red"] }));
    expect(table.byIndex(0, "red")).toHaveLength(1);
  });

  test("keeps a reader's parsed objects within 4 MiB of JSON, however many it reads", () => {
    const { table, put } = open({}, { maxBytes: 16 << 20, segmentBytes: 1 << 20 });
    const names = Array.from({ length: 100 }, (_, at) => `t${at}`);
    for (const name of names) put(thing(name, "x", { text: "x".repeat(64 << 10) }));
    const newestFirst = names.map((name) => table.get(name, "x")).reverse();
    const kept = newestFirst.filter((object) => table.get(object.metadata.name, "x") === object);
    expect(kept).toHaveLength(63);
  });

  test("keeps only the declared fields, through lists, and frozen", () => {
    const { table, put } = open({ fields: ["spec.items.name", "spec.none"] });
    put(thing("a", "x", { spec: { items: [{ name: "n", other: 1 }], none: [], dropped: true }, status: {} }));
    expect(table.get("a", "x")).toEqual(thing("a", "x", { spec: { items: [{ name: "n" }], none: [] } }));
    expect(() => table.get("a", "x").spec.items.push(1)).toThrow(TypeError);
  });

  test.each([[undefined], [["data", "stringData", "metadata"]]])(
    "never holds a Secret's data (fields %j)",
    (fields) => {
      const { memory, table, put } = open({ kind: "Secret", resource: "secrets", fields });
      const annotations = { "kubectl.kubernetes.io/last-applied-configuration": "hunter2", kept: "yes" };
      put({ metadata: { name: "s", annotations }, data: { password: "hunter2" }, stringData: { again: "hunter2" } });
      expect(table.get("s").metadata.annotations).toEqual({ kept: "yes" });
      expect(Buffer.from(memory.buffer).includes("hunter2")).toBe(false);
    },
  );
});

describe("a derived value", () => {
  function counted(read) {
    const opened = open({ ...byTags, fields: ["tags"] });
    const derive = opened.reader.dependencies.createMemo(opened.table);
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
    const reds = (table) => table.byIndex(0, "red");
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

  test("is not served once its table is stale", () => {
    const { builds, writer, layout, reader } = counted((table) => table.list());
    builds();
    writer.setStatus(layout, "stale");
    reader.catchUp();
    expect(builds).toThrow(/stale/);
  });
});
