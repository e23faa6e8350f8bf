import { expect, test } from "vitest";
import { projectPath } from "../../harness/tools.ts";
import { readCases } from "./reviews.ts";

const VERSION_1 = projectPath("test/recording/fixtures/version-1.jsonl");

test("the load generator takes a recording's reviews of one phase, with their verdicts", async () => {
  expect(await readCases([VERSION_1])).toMatchObject([{ allowed: false }, { allowed: true }]);
  expect(await readCases([VERSION_1], undefined, "mutate")).toMatchObject([{ allowed: true, patched: true }]);
});
