import { pbkdf2Sync } from "node:crypto";
import { expect, test } from "vitest";
import { hashPassword } from "../../../src/plugins/rancher/secrets/hashing.ts";
import { Turns } from "../../../src/plugins/rancher/secrets/turns.ts";
import { CREATOR, expectVerdict, judgeOf, managed, objectOf, RBAC, secret, setting } from "./cluster-support.ts";

const rule = (verbs, resourceNames = ["key"]) => ({ apiGroups: [""], resources: ["secrets"], resourceNames, verbs });
const ownedBy = (name) => ({ ownerReferences: [{ apiVersion: "v1", kind: "Secret", name, uid: "1" }] });
const user = managed("User")("u-1", { metadata: { uid: "uid-1" }, username: "long-username" });
const judge = await judgeOf("secrets", [
  user,
  setting("password-min-length", "", { default: "8" }),
  objectOf(
    RBAC,
    "Role",
    "fleet",
  )("reader", { rules: [rule(["get", "list"]), rule(["get"], ["key", "other"]), rule(["update"])] }),
  objectOf(RBAC, "Role", "fleet")("unbound", { metadata: ownedBy("spare") }),
  ...["reader", "gone"].map((name) =>
    objectOf(RBAC, "RoleBinding", "fleet")(name, { metadata: ownedBy("key"), roleRef: { kind: "Role", name } }),
  ),
]);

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

test("a deletion reduces the rules that grant just this Secret", async () => {
  const { writes } = await judge.mutate({ oldObject: secret("key"), name: undefined });
  expect(writes).toMatchObject([
    { verb: "update", object: { rules: [rule(["delete"]), rule(["get"], ["key", "other"]), rule(["update"])] } },
  ]);
  expect((await judge.mutate({ oldObject: secret("key"), dryRun: true })).writes).toEqual([]);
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

test("each byte of a broken character counts, and a bcrypt hash is no password", async () => {
  await expectVerdict(
    judge.validate({ object: password([0xf0, 0x9f, 0x98, 0xf0, 0x9f, 0x98, 0xe2, 0x82]), dryRun: true }),
  );
  await expectVerdict(
    judge.mutate({ object: password("x", { annotations: { "cattle.io/password-hash": "bcrypt" } }) }),
  );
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
