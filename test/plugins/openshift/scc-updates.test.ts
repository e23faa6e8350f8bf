import { expect, test } from "vitest";
import { changesOnlyBookkeeping } from "../../../src/plugins/openshift/scc/updates.ts";

test("a very long key of a volume's attributes is compared in linear time", () => {
  const key = `${"resources.limits.".repeat(80_000)}\n`;
  const podWith = (value) => ({ spec: { volumes: [{ csi: { volumeAttributes: { [key]: value } } }] } });
  expect(changesOnlyBookkeeping(podWith("new"), podWith("old"))).toBe(false);
});
