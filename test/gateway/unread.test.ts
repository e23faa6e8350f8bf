// A worker builds only what policies have read before, so each of these is a worker's first look at a part.
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";

async function serving(members) {
  const gateway = await startGateway({ plugins: { own: pluginSource(members) } });
  onTestFinished(() => gateway.stop());
  return gateway;
}

const withPart = (key) => ({ object: pod("web", { [key]: { list: [{ a: 1 }] } }) });

test("a mutator's edit of a part that none has read is in the patch, and a validator's fails the review", async () => {
  const edit = `({ object }) { object[Object.keys(object).at(-1)].list[0].a = 2; }`;
  const gateway = await serving(`mutate${edit}, validate${edit}`);
  for (const key of ["first", "second", "second"]) {
    expect((await gateway.review("/mutate", withPart(key))).patch).toEqual([
      { op: "replace", path: `/${key}/list/0/a`, value: 2 },
    ]);
    expect(await gateway.review("/validate", withPart(key))).toMatchObject({
      allowed: false,
      message: expect.stringContaining(`/${key}/list/0/a`),
    });
  }
});

test("a part that is moved unread arrives whole", async () => {
  const gateway = await serving(`mutate({ object }) { object.moved = object.first; delete object.first; }`);
  expect((await gateway.review("/mutate", withPart("first"))).patch).toEqual(
    expect.arrayContaining([{ op: "add", path: "/moved", value: { list: [{ a: 1 }] } }]),
  );
});

test("a plugin can clone any part", async () => {
  const gateway = await serving(
    `validate({ object }, { warn }) { warn(JSON.stringify(structuredClone(object).first)); }`,
  );
  expect((await gateway.review("/validate", withPart("first"))).warnings).toEqual(['{"list":[{"a":1}]}']);
});

test("a secret in a part that none has read stays out of the decision log", async () => {
  const gateway = await serving(`validate({ object }, { deny }) { deny("no " + object.quoted); }`);
  const object = pod("web", { quoted: "hünter2-x", first: { env: [{ name: "PASSWORD", value: "hünter2-x" }] } });
  expect((await gateway.review("/validate", { object })).message).toContain("no hünter2-x");
  await expect.poll(gateway.logs).toContain('"message":"no sluice-removed-1"');
});
