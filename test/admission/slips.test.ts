import { describe, expect, test } from "vitest";
import { folderWith } from "../support/gateway.ts";
import { createJudge } from "../support/judge.ts";
import { pluginSource, pod } from "../support/plugins.ts";

/** Each plugin is a source, or `[source, its entry in the config]`. */
function judgeOf(...plugins) {
  const parts = plugins.map((plugin) => [plugin].flat());
  return createJudge({
    folder: folderWith(Object.fromEntries(parts.map(([source], at) => [`p${at}.mjs`, source]))),
    plugins: parts.map(([, entry], at) => ({ name: `p${at}`, module: `p${at}.mjs`, ...entry })),
  });
}

const maps = `reads: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } }, authorizes: true`;

test.each([
  [`validate: () => ({ allowed: false, message: "no" })`, 403, "no"],
  [`validate: async () => ({ response: { allowed: false, status: { code: 422, message: "no" } } })`, 422, "no"],
  [`validate: () => false`, 500, "call deny"],
  [`validate: () => "it is wrong"`, 500, "call deny"],
  [`validate: () => ["it is wrong"]`, 500, "call deny"],
  [`validate: () => ({ valid: false })`, 500, "call deny"],
  [`validate: () => new Error("broken")`, 500, "broken"],
  [`validate({ object }) { object.spec.containers[0].image = "other"; }`, 500, "/object/spec/containers/0/image"],
  [`validate({ userInfo }) { userInfo.groups.push("admins"); }`, 500, "/userInfo/groups"],
  [`validate(_, { deny }) { [1].forEach(async () => { await null; deny("late"); }); }`, 403, "late"],
  [
    `${maps}, validate(_, { can, deny }) { can({ verb: "get", resource: "pods" }).then(() => deny("late")); }`,
    403,
    "late",
  ],
  [
    `${maps}, async validate(_, c) { c.waitFor(() => {}, 30).then(() => c.cluster.maps.fetch("a")).then(() => c.deny("late")); }`,
    403,
    "late",
  ],
  [`mutate: ({ object }) => ({ ...object, extra: 1 })`, 500, "edit request.object"],
  [`mutate: () => [{ op: "add", path: "/extra", value: 1 }]`, 500, "edit request.object"],
])("%s does not admit", async (members, code, message) => {
  const judge = await judgeOf(pluginSource(members));
  const verdict = await judge[members.startsWith("mutate") ? "mutate" : "validate"]({ object: pod() });
  expect(verdict).toMatchObject({ allowed: false, code, message: expect.stringContaining(message) });
});

test.each([
  `validate: ({ name }, { deny }) => name === "other" && deny("no")`,
  `validate: () => ({ allowed: true })`,
  `validate: () => Promise.all([undefined, undefined])`,
  `mutate: ({ object }) => (object.spec.hostNetwork = false)`,
  `mutate: ({ object }) => (object.metadata.labels = { a: "b" })`,
  `mutate: ({ object }) => object`,
])("%s admits", async (members) => {
  const judge = await judgeOf(pluginSource(members));
  expect((await judge[members.startsWith("mutate") ? "mutate" : "validate"]({ object: pod() })).allowed).toBe(true);
});

test("a plugin that has once denied from a timer passes nothing more", async () => {
  const judge = await judgeOf(pluginSource(`validate(_, { deny }) { setTimeout(deny, 1, "no"); }`));
  await expect.poll(async () => (await judge.validate({ object: pod() })).message).toContain("await all of its work");
});

test("an edit outside a user's `changes` is kept", async () => {
  const source = pluginSource(
    `changes: ["metadata.labels"], mutate({ object }) { object.spec.containers[0].tty = true; }`,
  );
  expect((await (await judgeOf(source)).mutate({ object: pod() })).patch).toEqual([
    { op: "add", path: "/spec/containers/0/tty", value: true },
  ]);
});

test("a trial that never ends leaves the enforcing plugins' verdict, whichever is listed first", async () => {
  const stuck = [pluginSource(`mutate: () => new Promise(() => {})`), { mode: "audit" }];
  const judge = await judgeOf(
    stuck,
    pluginSource(`mutate({ object, name }, { deny }) { name === "bad" ? deny("no") : (object.extra = 1); }`),
  );
  expect(await judge.mutate({ object: pod() }, 50)).toMatchObject({ allowed: true, patch: [{ path: "/extra" }] });
  expect(await judge.mutate({ object: pod("bad") }, 50)).toMatchObject({ code: 403 });
});

describe("mutators", () => {
  const limits = `mutate({ object }) { for (const it of object.spec.containers) it.tty ??= true; }`;
  const sidecar = pluginSource(
    `mutate({ object: { spec } }) { if (spec.containers.length < 2) spec.containers.push({ name: "proxy" }); }`,
  );

  test.each([
    ["IfNeeded", true],
    ["Never", undefined],
  ])("with reinvocationPolicy %s, an earlier one sets %s on what a later one adds", async (reinvocationPolicy, tty) => {
    const { object } = await (
      await judgeOf(pluginSource(limits, { reinvocationPolicy }), sidecar)
    ).mutate({ object: pod() });
    expect(object.spec.containers[1]).toEqual({ name: "proxy", tty });
  });

  test("none is called again unless a later one changed the object", async () => {
    const counting = pluginSource(`mutate({ object }) { object.calls = (object.calls ?? 0) + 1; }`);
    expect((await (await judgeOf(counting, pluginSource("mutate() {}"))).mutate({ object: pod() })).object.calls).toBe(
      1,
    );
  });

  const everywhere = { apiGroups: ["*"], resources: ["*", "pods/*"], operations: ["*"] };
  const eager = pluginSource(
    `mutate({ object }) {
      const spec = object.spec.template?.spec ?? object.spec;
      object.metadata.labels = { seen: "true" };
      for (const it of [...spec.containers, ...(spec.ephemeralContainers ?? [])]) Object.assign(it, { tty: true, image: "mirror/app" });
      spec.tolerations = [{ key: "mine" }];
    }`,
    everywhere,
  );
  const paths = async (input) => (await (await judgeOf(eager)).mutate(input)).patch.map(({ path }) => path).sort();
  const update = (object, oldObject = object) => ({ object, oldObject, operation: "UPDATE" });

  test("change in an existing pod only what an update may", async () => {
    expect(await paths(update(pod()))).toEqual(["/metadata/labels", "/spec/containers/0/image", "/spec/tolerations"]);
    const tolerant = pod("web", { spec: { ...pod().spec, tolerations: [{ key: "own" }] } });
    expect(await paths(update(tolerant))).toEqual(["/metadata/labels", "/spec/containers/0/image"]);
  });

  test("put back what a replaced pod had from them", async () => {
    const stored = pod("web", { spec: { containers: [{ name: "app", image: "mirror/app", tty: true }] } });
    expect(await paths(update(pod(), stored))).toContain("/spec/containers/0/tty");
  });

  test("change a new ephemeral container, and no old one", async () => {
    const debugged = (...names) =>
      pod("web", { spec: { ...pod().spec, ephemeralContainers: names.map((name) => ({ name })) } });
    const changed = await paths({
      ...update(debugged("old", "new"), debugged("old")),
      subResource: "ephemeralcontainers",
    });
    expect(changed.filter((path) => path.includes("ephemeral")).map((path) => path.split("/")[3])).toEqual(["1", "1"]);
  });

  test("leave alone the template of a Deployment's ReplicaSet, and of an existing Job", async () => {
    const workload = (apiVersion, kind, ownerReferences?) => ({
      apiVersion,
      kind,
      metadata: { name: "web", namespace: "shop", ownerReferences },
      spec: { template: { spec: pod().spec } },
    });
    const owned = workload("apps/v1", "ReplicaSet", [{ kind: "Deployment", controller: true }]);
    expect(await paths({ object: owned })).toEqual(["/metadata/labels"]);
    expect(await paths(update(workload("batch/v1", "Job")))).toEqual(["/metadata/labels"]);
    expect(await paths({ object: workload("apps/v1", "ReplicaSet") })).toContain("/spec/template/spec/tolerations");
  });
});
