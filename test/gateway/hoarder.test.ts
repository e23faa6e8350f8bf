import { expect, test } from "vitest";
import { findHoarder } from "../../src/gateway/background/blame.ts";

const HEAP_MIB = 128;

/** Who is blamed at each look, where one thread has long been stuck and another takes 400 MiB between two looks. */
test("a sudden gain is laid to the thread that falls silent with it, not to one that was stuck before", () => {
  const blamed = [0, 1, 2, 3].map((look) => {
    const gains = { gainedMiB: 400, earlierGainMiB: look === 0 ? 0 : 400 };
    const stuck = { name: "stuck", silentLooks: 20 + look, ...gains };
    return findHoarder([stuck, { name: "hoarder", silentLooks: look, ...gains }], HEAP_MIB)?.name;
  });
  expect(blamed).toEqual([undefined, undefined, undefined, "hoarder"]);
});
