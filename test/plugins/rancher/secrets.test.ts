import { pbkdf2Sync } from "node:crypto";
import { describe, expect, test } from "vitest";
import { hashPassword } from "../../../src/plugins/rancher/secrets/hashing.ts";
import plugin from "../../../src/plugins/rancher/secrets/plugin.ts";
import { Turns } from "../../../src/plugins/rancher/secrets/turns.ts";
import { createTester } from "../../../src/simulator/testing/index.ts";
import { createJudge } from "../../support/judge.ts";
import { CREATOR, expectVerdict, judgeOf, managed, objectOf, RBAC, secret, setting } from "./cluster-support.ts";

const rule = (verbs, resourceNames = ["key"]) => ({ apiGroups: [""], resources: ["secrets"], resourceNames, verbs });
const ownedBy = (name) => ({ ownerReferences: [{ apiVersion: "v1", kind: "Secret", name, uid: "1" }] });
const madeIn = (year) => ({ creationTimestamp: `${year}-01-01T00:00:00Z` });
const user = managed("User")("u-1", { metadata: { uid: "uid-1" }, username: "long-username" });
const state = [
  user,
  setting("password-min-length", "", { default: "8" }),
  objectOf(
    RBAC,
    "Role",
    "fleet",
  )("reader", { rules: [rule(["get", "delete"]), rule(["get"], ["key", "other"]), rule(["update"])] }),
  objectOf(RBAC, "Role", "fleet")("unbound", { metadata: ownedBy("spare") }),
  ...["reader", "gone"].map((name) =>
    objectOf(
      RBAC,
      "RoleBinding",
      "fleet",
    )(name, { metadata: { ...ownedBy("key"), ...madeIn(2025) }, roleRef: { kind: "Role", name } }),
  ),
];
const judge = await judgeOf("secrets", state);

const password = (text, metadata = {}) =>
  secret("u-1", {
    metadata: { namespace: "cattle-local-user-passwords", ...metadata },
    data: { password: Buffer.from(text).toString("base64") },
  });

test("only a new cloud credential gets a creator", async () => {
  const object = secret("key", { type: "provisioning.cattle.io/cloud-credential" });
  const creator = async (input) => (await judge.mutate(input)).object.metadata.annotations?.[CREATOR];
  expect(await creator({ object })).toBe("alice");
  expect(await creator({ object, oldObject: object })).toBeUndefined();
  expect(await creator({ object: secret("key") })).toBeUndefined();
});

test.each([
  ["is gone", undefined, true],
  ["is being deleted", { uid: "1", deletionTimestamp: "2026-01-01T00:00:00Z" }, true],
  ["has a successor", { uid: "2", ...madeIn(2026) }, true],
  ["is there", { uid: "1", ...madeIn(2025) }, false],
  ["is older than a binding that makes up its uid", { uid: "2", ...madeIn(2024) }, false],
])("the rules that grant just a Secret that %s", async (_, metadata, areReduced) => {
  const tester = await createTester({ plugin, state: metadata ? [...state, secret("key", { metadata })] : state });
  const rules = [rule(["delete"]), rule(["get"], ["key", "other"]), rule(["update"])];
  expect(await tester.reconcile()).toMatchObject(areReduced ? [{ verb: "update", object: { rules } }] : []);
});

test("the review of a deletion writes nothing", async () => {
  for (const phase of [judge.mutate, judge.validate]) {
    expect(await phase({ oldObject: secret("key") })).toMatchObject({ allowed: true, writes: [] });
  }
});

test.each([
  ["key", { propagationPolicy: "Orphan" }, "RoleBinding"],
  ["spare", { orphanDependents: true }, "Role unbound"],
  ["key", { propagationPolicy: "Foreground" }],
  ["other", { propagationPolicy: "Orphan" }],
])("deleting %s with %j", (name, options, mention?) =>
  expectVerdict(judge.validate({ oldObject: secret(name), options }), mention),
);

test("the hash agrees with Python's hashlib", async () => {
  // hashlib.pbkdf2_hmac("sha3_512", "sluice gäte".encode(), bytes(range(32)), 210000, 32).hex()
  const salt = Uint8Array.from({ length: 32 }, (_, at) => at);
  const hash = await hashPassword(Buffer.from("sluice gäte"), salt, new AbortController().signal);
  expect(hash.toString("hex")).toBe("343550dcee34651b4f832bbf91c7e6fd9e7e040ccac5cdc1806b3e71c46b8bd7");
});

test("a password is hashed once, and belongs to its User", async () => {
  const { object } = await judge.mutate({ object: password("open sesame") }, 60_000);
  const salt = Buffer.from(object.data.salt, "base64");
  expect(salt).toHaveLength(32);
  expect(object.data.password).toBe(pbkdf2Sync("open sesame", salt, 210_000, 32, "sha3-512").toString("base64"));
  expect(object.metadata.ownerReferences).toEqual([
    { apiVersion: user.apiVersion, kind: "User", name: "u-1", uid: "uid-1" },
  ]);
  expect((await judge.mutate({ object })).object).toEqual(object);
});

test.each([
  [password("ééééééé"), "at least 8"],
  [password([0xf0, 0x9f, 0x98, 0xff, 0xe2, 0x82, 0xac, 0xe2, 0x82]), "at least 8"],
  [password("long-username"), "must not be the username"],
  [password("open sesame", { name: "u-2" }), "u-2"],
])("bad password %# is refused, on a dry run too", async (object, mention) => {
  await expectVerdict(judge.mutate({ object }), mention);
  await expectVerdict(judge.validate({ object, dryRun: true }), mention);
});

test("each byte of a broken character counts", () =>
  expectVerdict(judge.validate({ object: password([0xf0, 0x9f, 0x98, 0xf0, 0x9f, 0x98, 0xe2, 0x82]), dryRun: true })));

describe("no password is stored as it came", () => {
  const marked = (method) => ({ annotations: { "cattle.io/password-hash": method } });
  const hashed = password(Buffer.alloc(32, 0xff), marked("pbkdf2sha3512"));
  hashed.data.salt = btoa("salt");

  test.each([
    [
      "a new one beside the old hash's annotation",
      { object: password("open sesame", hashed.metadata), oldObject: hashed },
    ],
    ["one from a caller that counts as a dry run", { object: password("open sesame"), dryRun: true, options: {} }],
    [
      "one from the account that skips the profile",
      {
        object: password("open sesame"),
        user: "system:serviceaccount:cattle-system:rancher-webhook-sudo",
        groups: ["system:masters"],
      },
    ],
  ])("%s is hashed", async (_, input) => {
    const { object } = await (await createJudge({ profiles: ["rancher"], state })).mutate(input, 60_000);
    expect(Buffer.from(object.data.password, "base64")).toHaveLength(32);
    await expectVerdict(judge.validate({ object }));
  });

  test("an annotation does not make a hash of it", async () => {
    for (const metadata of [{}, marked("bcrypt"), marked("pbkdf2sha3512")]) {
      await expectVerdict(judge.validate({ object: password("open sesame", metadata) }), "data.password");
    }
    await expectVerdict(judge.validate({ object: password(`$2a$10$${"a".repeat(53)}`, marked("bcrypt")) }));
  });

  test("copies in annotations are dropped", async () => {
    const annotations = {
      "kubectl.kubernetes.io/last-applied-configuration": "{}",
      "example.com/applied": JSON.stringify({ stringData: { password: "open sesame" } }),
      note: "kept",
    };
    const { object } = await judge.mutate({ object: password("open sesame", { annotations }) }, 60_000);
    expect(Object.keys(object.metadata.annotations)).toEqual(["note", "cattle.io/password-hash"]);
  });

  test("a write that keeps the hash keeps its salt and annotation", async () => {
    const { object } = await judge.mutate({ object: password(Buffer.alloc(32, 0xff)), oldObject: hashed });
    expect(object).toEqual(hashed);
  });
});

test("without a minimum length no password is taken", async () => {
  await expectVerdict(
    (await judgeOf("secrets", [user])).mutate({ object: password("open sesame") }),
    "password-min-length",
    500,
  );
});

test("work takes turns, its queue is bounded, and what is late never runs", async () => {
  const [turns, late, ran] = [new Turns(2, "full"), new AbortController(), []];
  const take = (name, signal = new AbortController().signal) => turns.take(signal, async () => ran.push(name));
  let fail;
  const first = turns.take(new AbortController().signal, () => new Promise((_, reject) => (fail = reject)));
  const [dropped, second] = [take("late", late.signal), take("second")];
  await expect(take("surplus")).rejects.toMatchObject({ code: 429 });
  late.abort(new Error("deadline"));
  await expect(dropped).rejects.toThrow("deadline");
  const third = take("third");
  expect(ran).toEqual([]);
  fail(new Error("broke"));
  await expect(first).rejects.toThrow("broke");
  await Promise.all([second, third]);
  await expect(take("later still", late.signal)).rejects.toThrow("deadline");
  expect(ran).toEqual(["second", "third"]);
});
