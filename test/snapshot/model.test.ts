import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Postings } from "../../src/snapshot/postings.ts";
import { SnapshotReader } from "../../src/snapshot/reader.ts";
import { keyOf, needOf, open, others, thing, things } from "./support.ts";

test("postings agree with a plain map, also where hashes crowd into one place", () => {
  const hash = fc.oneof(fc.integer({ min: -12, max: 12 }), fc.integer());
  const steps = fc.array(fc.tuple(fc.nat(30), fc.uniqueArray(hash, { maxLength: 5 })), { maxLength: 200, size: "max" });
  const agree = (changes) => {
    const [postings, model] = [new Postings(), new Map()];
    for (const [slot, hashes] of changes) {
      postings.remove(slot);
      for (const it of hashes) postings.add(slot, it);
      model.set(slot, hashes);
    }
    for (const it of new Set(changes.flatMap(([, hashes]) => hashes))) {
      const found = [];
      for (let entry = postings.first(it); entry; entry = postings.next(entry)) found.push(postings.slotOf(entry));
      expect(new Set(found)).toEqual(new Set([...model.keys()].filter((slot) => model.get(slot).includes(it))));
    }
  };
  fc.assert(fc.property(steps, agree), { seed: 1, numRuns: 200 });
});

const FUNCTIONS = {
  tag: ({ tags }) => tags,
  long: ({ tags }) => tags.map((tag) => tag.repeat(300)),
  remote: { keysOf: async (jsons) => (await nextTurn(), jsons.map((json) => JSON.parse(json).tags)) },
};

const anyThing = fc
  .tuple(
    fc.constantFrom("a", "b", "c", "d", "e", "f"),
    fc.constantFrom("x", "y"),
    fc.subarray(["red", "blue"]),
    fc.nat(3000),
  )
  .map(([name, namespace, tags, size]) => thing(name, namespace, { tags, text: "x".repeat(size), wide: size }));
const anyLayout = fc.record({
  isWide: fc.boolean(),
  ids: fc.subarray(Object.keys(FUNCTIONS)),
  hasOthers: fc.boolean(),
  dropsFirst: fc.constantFrom(false, false, true),
});
const anyStep = fc.oneof(
  { weight: 12, arbitrary: fc.record({ put: anyThing }) },
  { weight: 3, arbitrary: fc.record({ remove: anyThing }) },
  fc.record({ list: fc.array(anyThing, { maxLength: 8 }), isCut: fc.boolean() }),
  fc.record({ layout: anyLayout }),
  fc.record({ glance: fc.nat(2) }),
  { weight: 2, arbitrary: fc.record({ check: fc.nat(2), restart: fc.boolean(), attaches: fc.boolean() }) },
);

const reds = (view) => view.byIndex("tag", "red");
const inX = (view) => view.list("x");

async function agreeWithModel(steps) {
  let read = { ...things, fields: ["tags", "text"], indexes: {} };
  const { memory, source, mirror, hold, viewOf } = open([read]);
  const start = (id) => {
    const reader = new SnapshotReader(memory, id);
    return {
      reader,
      derive: reader.dependencies.createMemo(viewOf({ ...things, fields: [], indexes: FUNCTIONS }, reader)),
    };
  };
  const readers = [0, 1, 2].map(start);
  const model = source.stock(things);
  let probes = 0;

  async function check({ reader, derive }, attaches) {
    // A trouble takes its turn after every change that was sent before it.
    const probe = `probe ${++probes}`;
    source.sinkOf().trouble("failed", probe);
    while (!mirror.report().tables.some(({ cause }) => cause === probe)) await nextTurn();
    source.sinkOf().fresh();
    await mirror.settled([needOf(read)]);
    if (attaches) await reader.attach([needOf(read)]);
    else reader.catchUp();
    const view = viewOf(read, reader);
    const shown = (objects) => objects.map((it) => [keyOf(it), ...read.fields.map((field) => it[field])]);
    const expected = (test) =>
      shown(
        [...model.keys()]
          .sort()
          .map((key) => model.get(key))
          .filter(test),
      );
    const isRed = ({ tags }) => tags.includes("red");
    expect(shown(view.list())).toEqual(expected(() => true));
    expect(shown(derive(inX))).toEqual(expected(({ metadata }) => metadata.namespace === "x"));
    expect(shown([view.get("a", "y")].filter(Boolean))).toEqual(expected((it) => keyOf(it) === "y/a"));
    if (read.indexes.tag) expect(shown(derive(reds))).toEqual(expected(isRed));
    if (read.indexes.long) expect(shown(view.byIndex("long", "red".repeat(300)))).toEqual(expected(isRed));
    if (read.indexes.remote) expect(shown(view.byIndex("remote", "red"))).toEqual(expected(isRed));
  }

  for (const step of [...steps, { check: 0 }]) {
    if (step.put) {
      source.put(step.put);
      source.put(step.put, others);
    } else if (step.remove) source.remove(step.remove);
    else if (step.list) {
      if (step.isCut)
        source
          .sinkOf()
          .replace()
          .add([thing("never", "x", { tags: ["red"] })]);
      model.clear();
      for (const object of step.list) model.set(keyOf(object), object);
      source.list();
    } else if (step.layout) {
      const { isWide, ids, hasOthers, dropsFirst } = step.layout;
      const indexes = Object.fromEntries(ids.map((id) => [id, FUNCTIONS[id]]));
      read = { ...things, fields: ["tags", "text", ...(isWide ? ["wide"] : [])], indexes };
      if (dropsFirst) hold();
      hold(read, ...(hasOthers ? [others] : []));
    } else if (step.glance !== undefined) readers[step.glance].reader.catchUp();
    else {
      // A reader that is replaced stands for a thread that has ended, so it must have no replay left to do.
      if (step.restart) readers[step.check] = await readers[step.check].reader.attach([]).then(() => start(step.check));
      await check(readers[step.check], step.attaches);
    }
  }
}

test("readers that lag or start late agree with a plain map, through compaction, lists and new layouts", async () => {
  const steps = fc.array(anyStep, { maxLength: 300, size: "max" });
  await fc.assert(fc.asyncProperty(steps, agreeWithModel), { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 25) });
});
