import fc from "fast-check";
import { expect, test } from "vitest";
import { Baseline } from "../../src/admission/baseline.ts";
import { diff } from "../../src/admission/patch.ts";
import { applyOperation, locate } from "../../src/admission/pointer.ts";
import { cloneJson, setOwn } from "../../src/kube/json.ts";

/** As strict as the API server: a path that does not fit is an error. */
function apply(document, operations) {
  const root = cloneJson(document);
  for (const operation of operations) {
    const { parent, key } = locate(root, operation.path);
    const adds = operation.op === "add";
    if (Array.isArray(parent)) expect(Number(key)).toBeLessThan(parent.length + (adds ? 1 : 0));
    else expect(Object.hasOwn(parent, key)).toBe(!adds);
    applyOperation(root, operation);
  }
  return root;
}

const canonical = (value) =>
  JSON.stringify(value, (_, it) =>
    it && typeof it === "object" && !Array.isArray(it)
      ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1)))
      : it,
  );

const key = fc.constantFrom("name", "a", "a/b", "~0", "", "0", "__proto__", "constructor");
const { object, value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, true, 1, "a", "b"),
    fc.array(tie("value"), { maxLength: 4 }),
    tie("object"),
  ),
  object: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
}));

test("a patch turns any object into any other", () => {
  const turns = (before, after) => {
    expect(canonical(apply(before, diff(before, after)))).toBe(canonical(after));
    expect(diff(before, cloneJson(before))).toEqual([]);
  };
  fc.assert(fc.property(object, object, turns), { seed: 3, numRuns: 2000 });
});

test("an inserted item leaves its neighbours out of the patch, even when they are edited too", () => {
  const before = { containers: [{ name: "app", big: 9007199254740993n }, { name: "old" }] };
  const after = {
    containers: [{ name: "sidecar" }, { name: "app", big: 9007199254740993n, tty: true }, { name: "old" }],
  };
  expect(diff(before, after)).toEqual([
    { op: "add", path: "/containers/0", value: { name: "sidecar" } },
    { op: "add", path: "/containers/1/tty", value: true },
  ]);
});

test("undefined removes a key, and is never added", () => {
  expect(diff({ a: 1 }, { a: undefined, b: undefined })).toEqual([{ op: "remove", path: "/a" }]);
});

test("a change of one in a 64-bit integer is noticed", () => {
  expect(diff({ n: 9007199254740993n }, { n: 9007199254740992n })).toEqual([
    { op: "replace", path: "/n", value: 9007199254740992n },
  ]);
});

test("a baseline finds any run of edits in place", () => {
  const containersOf = (node) =>
    node && typeof node === "object" ? [node, ...Object.values(node).flatMap(containersOf)] : [];
  const edit = fc.record({ at: fc.nat(), how: fc.constantFrom("set", "remove", "insert", "reverse"), key, value });
  const finds = (start, edits) => {
    const live = cloneJson(start);
    const baseline = new Baseline(live);
    for (const { at, how, key: name, value: item } of edits) {
      const containers = containersOf(live);
      const node = containers[at % containers.length];
      if (!Array.isArray(node)) {
        if (how === "remove" || how === "reverse") delete node[name];
        if (how !== "remove") setOwn(node, name, cloneJson(item));
      } else if (how === "reverse") node.reverse();
      else node.splice(at % 3, how === "insert" ? 0 : 1, ...(how === "remove" ? [] : [cloneJson(item)]));
    }
    const patch = baseline.patchTo(live);
    expect(canonical(apply(start, patch))).toBe(canonical(live));
    expect(patch.length === 0).toBe(canonical(start) === canonical(live));
  };
  fc.assert(fc.property(object, fc.array(edit, { maxLength: 5 }), finds), { seed: 5, numRuns: 3000 });
});
