import { expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { plant, project } from "./objects.ts";

const CREATOR = "gardener.cloud/created-by";
const ending = { deletionTimestamp: "2025-01-01T00:00:00Z" };
const judge = await createJudge({
  profiles: ["gardener"],
  state: [project("dev"), project("ops"), project("gone", ending), plant("fern", "garden-dev", "shared", ending)],
});

test("the creator is recorded on create alone", async () => {
  const object = plant("rose", "anywhere", "a", { annotations: { [CREATOR]: "mallory" } });
  expect((await judge.mutate({ object, user: "dana" })).object.metadata.annotations).toEqual({ [CREATOR]: "dana" });
  expect((await judge.mutate({ object, oldObject: object })).patch).toBeUndefined();
});

test.each([
  [plant("rose", "garden-dev"), undefined],
  [plant("rose", "garden-ops", "shared"), undefined],
  [plant("fern", "garden-dev", "shared"), undefined],
  [plant("rose", "wild"), 500, /wild/],
  [plant("rose", "garden-gone"), 403, /rose.*gone/],
  [plant("rose", "garden-dev", "shared"), 403, /fern.*shared/],
])("case %# on create, update and status update", async (object, code, message?) => {
  const moved = { ...object, spec: { secretRef: { name: "former" } } };
  for (const more of [{}, { oldObject: moved }, { oldObject: object }, { oldObject: object, subResource: "status" }]) {
    expect(await judge.validate({ object, ...more })).toMatchObject({
      code,
      message: message && expect.stringMatching(message),
    });
  }
});

test("a Plant that is being deleted passes on update, but not on create", async () => {
  const object = plant("rose", "wild", "a", ending);
  expect((await judge.validate({ object, oldObject: object })).allowed).toBe(true);
  expect((await judge.validate({ object })).code).toBe(500);
});

test("the creator can be removed, but not changed", async () => {
  const by = (annotations) => plant("rose", "garden-dev", "a", { annotations });
  const oldObject = by({ [CREATOR]: "dana" });
  expect((await judge.validate({ object: by({}), oldObject })).allowed).toBe(true);
  expect((await judge.validate({ object: by({ [CREATOR]: "erin" }), oldObject })).message).toContain(CREATOR);
});
