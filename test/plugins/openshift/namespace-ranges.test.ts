import fc from "fast-check";
import { expect, test } from "vitest";
import { ApiError } from "../../../src/kube/api-error.ts";
import { annotationsOf, freeBlocks } from "../../../src/plugins/openshift/namespace-ranges/free-blocks.ts";
import namespaceRanges from "../../../src/plugins/openshift/namespace-ranges/plugin.ts";
import { Pool, poolSchema } from "../../../src/plugins/openshift/namespace-ranges/pool.ts";
import { MCS, SUPPLEMENTAL_GROUPS, UID_RANGE } from "../../../src/plugins/openshift/scc/allocation.ts";

const poolOf = (config) => new Pool(poolSchema.parse(config));

test.each([
  [0, "1000000000/10000", "s0:c1,c0"],
  [1, "1000010000/10000", "s0:c3,c2"],
  [68, "1000680000/10000", "s0:c26,c15"],
  [99_999, "1999990000/10000", "s0:c1000,c495"],
])("block %i is OpenShift's", (index, ids, level) => {
  expect(annotationsOf(poolOf({}).blockAt(index))).toEqual({
    [UID_RANGE]: ids,
    [SUPPLEMENTAL_GROUPS]: ids,
    [MCS]: level,
  });
});

test("the pool ends with its levels, which all differ", () => {
  const levels = [...freeBlocks(poolOf({ mcsAllocatorRange: "s1:/3,6", mcsLabelsPerProject: 1 }), 0, [])];
  expect([levels.length, new Set(levels.map(({ level }) => level)).size]).toEqual([20, 20]);
  expect(levels.at(-1).level).toBe("s1:c5,c4,c3");
});

test("a block that shares a user id, a group id or a level is not free", () => {
  const inUse = [
    { [UID_RANGE]: "109-110" },
    { [SUPPLEMENTAL_GROUPS]: "5/5,135/1", [UID_RANGE]: "nonsense" },
    { [MCS]: "s0:c0,c5" },
    { [UID_RANGE]: "160/1000" },
  ];
  const free = [...freeBlocks(poolOf({ uidAllocatorRange: "100-199/10" }), 0, inUse)];
  expect(free.map(({ first }) => first)).toEqual([140, 150]);
});

/** Namespaces with resource versions. A real server cannot be made to interleave calls in a chosen order. */
function fakeCluster(turn = async () => undefined) {
  const stored = new Map();
  const history = [];
  const reports = [];
  const all = () => structuredClone([...stored.values()]);
  const put = (name, annotations, uid = `${name}-${history.length}`) => {
    stored.set(name, { metadata: { name, uid, annotations, resourceVersion: `${history.length}` } });
    history.push(all());
  };
  const call = (work) => async (argument) => {
    await turn();
    const result = work(argument);
    await turn();
    return result;
  };
  function patch({ metadata: { name, resourceVersion, annotations } }) {
    const current = stored.get(name)?.metadata;
    if (current?.resourceVersion !== resourceVersion) throw new ApiError("conflict", current ? 409 : 404);
    if (name === "locked") throw new ApiError("a webhook says no", 403);
    put(name, { ...current.annotations, ...annotations }, current.uid);
  }
  const context = (lag = 0, served = []) => ({
    cluster: {
      namespaces: {
        list: () => history[Math.max(0, history.length - 1 - lag)],
        byIndex(index, key) {
          return this.list().filter((it) => reads.namespaces.indexes[index](it).includes(key));
        },
        fetch: call((name) => structuredClone(stored.get(name))),
        fetchList: call(all),
      },
    },
    write: { namespaces: { patch: call(patch) } },
    discover: async () => served,
    report: (message) => reports.push(message),
  });
  put("kube-system", { [UID_RANGE]: "1/1", [MCS]: "s0" });
  return { stored, history, reports, put, context };
}

const { controller, reads } = namespaceRanges({ uidAllocatorRange: "100-139/10" });

test("two holders with stale snapshots never give a block twice, and reuse freed ones", async () => {
  const lag = fc.integer({ min: 0, max: 6 });
  const property = fc.asyncProperty(fc.scheduler(), lag, lag, async (scheduler, ...lags) => {
    const cluster = fakeCluster(() => scheduler.schedule(Promise.resolve()));
    async function holder(context) {
      for (let pass = 0; pass < 6; pass++) {
        await scheduler.schedule(Promise.resolve());
        await controller.reconcile(context).catch((error) => expect(error.code).toBe(409));
      }
    }
    async function users() {
      for (const step of ["+a", "+b", "+c", "-a", "+d", "+a", "-b", "+e", "-c", "+f"]) {
        for (let wait = 0; wait < 3; wait++) await scheduler.schedule(Promise.resolve());
        if (step[0] === "+") cluster.put(step[1], {});
        else cluster.stored.delete(step[1]);
      }
    }
    await scheduler.waitFor(Promise.all([users(), ...lags.map((it) => holder(cluster.context(it)))]));
    await scheduler.waitFor(holder(cluster.context()));
    const blocksIn = (namespaces) => namespaces.flatMap(({ metadata }) => metadata.annotations[UID_RANGE] ?? []);
    for (const blocks of cluster.history.map(blocksIn)) expect(blocks).toEqual([...new Set(blocks)]);
    expect(blocksIn(cluster.history.at(-1)).sort()).toEqual(["1/1", "100/10", "110/10", "120/10", "130/10"]);
  });
  await fc.assert(property, { seed: 5, numRuns: 150 });
});

test("existing annotations are kept, and only what is missing is added", async () => {
  const cluster = fakeCluster();
  cluster.put("ids", { [UID_RANGE]: "100/10" });
  cluster.put("level", { [MCS]: "s0:c900,c1", [SUPPLEMENTAL_GROUPS]: "7/1" });
  await controller.reconcile(cluster.context());
  expect(["ids", "level"].map((name) => cluster.stored.get(name).metadata.annotations)).toEqual([
    { [UID_RANGE]: "100/10", [MCS]: "s0:c3,c2" },
    { [UID_RANGE]: "120/10", [MCS]: "s0:c900,c1", [SUPPLEMENTAL_GROUPS]: "7/1" },
  ]);
});

test("a namespace that cannot be written is reported, holds up no other and uses one block", async () => {
  const cluster = fakeCluster();
  for (const name of ["locked", "a", "b", "c"]) {
    cluster.put(name, {});
    await controller.reconcile(cluster.context());
  }
  expect(cluster.stored.get("c").metadata.annotations[UID_RANGE]).toBe("130/10");
  expect(new Set(cluster.reports)).toEqual(new Set(["namespace locked gets no ranges: a webhook says no"]));
});

test("it stands down on a real OpenShift", async () => {
  const cluster = fakeCluster();
  cluster.put("a", {});
  await controller.reconcile(cluster.context(0, [{ resource: "projects" }]));
  expect(cluster.history).toHaveLength(2);
});
