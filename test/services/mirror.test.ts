import { describe, expect, test } from "vitest";
import { MAX_OBJECT_BYTES } from "../../src/snapshot/memory.ts";
import { byTags, names, open, others, thing, things } from "../snapshot/support.ts";

const tagged = (name, namespace, ...tags) => thing(name, namespace, { tags });
const huge = { ...tagged("huge", "x", "red"), text: "x".repeat(MAX_OBJECT_BYTES) };
const reportOf = (mirror) => mirror.report().tables.find(({ resource }) => resource === "things");

describe("an object that is too large", () => {
  test("fails only the reads that would return it, until it shrinks", () => {
    const { view, put, mirror, lines } = open([byTags]);
    put(huge);
    put(tagged("small", "y", "blue"));
    const reads = [
      () => view.get("huge", "x"),
      () => view.list("x"),
      () => view.list(),
      () => view.byIndex("tag", "red"),
    ];
    for (const read of reads) expect(read).toThrow("x/huge of things is too large");
    expect(names([view.get("small", "y"), ...view.list("y"), ...view.byIndex("tag", "blue")])).toEqual(
      Array(3).fill("small"),
    );
    expect(reportOf(mirror)).toMatchObject({ status: "synced", tooLarge: 1 });
    expect(lines).toMatchObject([{ resource: "things", object: "x/huge" }]);
    put(tagged("huge", "x", "red"));
    expect(names(view.byIndex("tag", "red"))).toEqual(["huge"]);
    expect(reportOf(mirror).tooLarge).toBe(0);
  });

  test("is not missed by an index that comes later", async () => {
    const { put, hold, settled, viewOf } = open();
    put(huge);
    hold(byTags);
    await settled(byTags);
    expect(() => viewOf(byTags).byIndex("tag", "red")).toThrow("too large");
  });
});

test.each([[undefined], [[7]], ["red"]])(
  "an object whose keys are %j is left out, loudly, until it is mended",
  (tags) => {
    const { view, put, mirror, lines } = open([byTags]);
    put(tagged("odd", "x", "red"));
    put(tagged("even", "x", "red"));
    put(thing("odd", "x", { tags }));
    expect([names(view.byIndex("tag", "red")), names(view.list())]).toEqual([["even"], ["even", "odd"]]);
    expect(reportOf(mirror).indexes).toEqual([{ id: "tag", status: "ready", leftOut: 1 }]);
    expect(lines).toMatchObject([{ resource: "things", object: "x/odd", index: "tag" }]);
    put(tagged("odd", "x", "red"));
    expect(names(view.byIndex("tag", "red"))).toEqual(["even", "odd"]);
    expect(reportOf(mirror).indexes[0].leftOut).toBe(0);
  },
);

describe("a kind fails only its own reads, and recovers, when it is", () => {
  function openBoth() {
    const opened = open([byTags, others]);
    const { view, viewOf, put, reader } = opened;
    put(tagged("kept", "x", "red"));
    function expectOnlyThings(status) {
      put(thing(status, "x"), others);
      for (const read of [() => view.get("a"), () => view.list(), () => view.byIndex("tag", "red")])
        expect(read).toThrow(`the snapshot of things is not usable (${status})`);
      expect(names(viewOf(others).list())).toEqual([status]);
    }
    const reds = () => (reader.catchUp(), names(view.byIndex("tag", "red")));
    return { ...opened, expectOnlyThings, reds };
  }

  test("forbidden", () => {
    const { source, expectOnlyThings, reds } = openBoth();
    source.sinkOf().trouble("forbidden", "no grant");
    expectOnlyThings("forbidden");
    source.sinkOf().fresh();
    expect(reds()).toEqual(["kept"]);
  });

  test("stale", async () => {
    const { source, mirror, expectOnlyThings, reds } = openBoth();
    mirror.configure({ maxMiB: 32, maxStaleSeconds: 0.2 });
    await expect.poll(() => (source.sinkOf(others).fresh(), reportOf(mirror).status)).toBe("stale");
    source.sinkOf(others).fresh();
    expectOnlyThings("stale");
    source.sinkOf().fresh();
    expect(reds()).toEqual(["kept"]);
  });

  test.each(["the limit is raised", "objects are deleted"])("full, once %s", async (remedy) => {
    const { source, mirror, put, remove, expectOnlyThings, reds } = openBoth();
    const large = Array.from({ length: 12 }, (_, at) => thing(`t${at}`, "x", { tags: [], text: "x".repeat(100_000) }));
    mirror.configure({ maxMiB: 1, maxStaleSeconds: 60 });
    for (const object of large) put(object);
    expectOnlyThings("full");
    expect(mirror.faults()).toEqual(["things is full: the snapshot has outgrown snapshot.maxMiB"]);
    if (remedy === "the limit is raised") mirror.configure({ maxMiB: 32, maxStaleSeconds: 60 });
    else for (const object of large) remove(object);
    await expect.poll(() => mirror.faults()).toEqual([]);
    expect([reds(), source.lists]).toEqual([["kept"], 3]);
  });
});

test("a new index, fewer fields and another kind list nothing again, and more fields do", async () => {
  const { source, put, hold, settled, viewOf } = open([{ ...things, fields: ["tags", "text"] }]);
  put(thing("a", "x", { tags: ["red"], text: "t", wide: 1 }));
  const narrow = { ...byTags, fields: ["tags"] };
  hold(narrow, others);
  await settled(narrow);
  expect([names(viewOf(narrow).byIndex("tag", "red")), source.lists]).toEqual([["a"], 2]);

  const wide = { ...byTags, fields: ["tags", "wide"] };
  source.isManual = true;
  hold(wide);
  await settled(narrow);
  expect(names(viewOf(narrow).list())).toEqual(["a"]);
  expect(() => viewOf(wide).list()).toThrow("has not been listed with these fields");
  source.list();
  await settled(wide);
  expect([viewOf(wide).get("a", "x").wide, source.lists]).toEqual([1, 3]);
});
