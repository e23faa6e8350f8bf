import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";

test("the README's demo admits and patches one pod, and refuses the other", async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ["scripts/demo.mjs"]);
  expect(stdout).toMatch(/plain\.yaml: admitted and patched.*restricted-v2.*privileged\.yaml: refused.*hostNetwork/s);
});
