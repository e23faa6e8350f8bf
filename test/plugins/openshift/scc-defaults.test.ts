import { expect, test } from "vitest";
import { reviewer, sccOf } from "./scc-support.ts";

const review = await reviewer([], "DefaultSecurityContextConstraints");
const store = (fields) => review("mutate", sccOf("custom", fields));

test("fills in strategies and switches, and keeps the rest", async () => {
  expect((await store({ allowHostPID: true, fsGroup: { ranges: [{ max: 1 }] }, future: 1 })).object).toMatchObject({
    fsGroup: { type: "RunAsAny", ranges: [{ max: 1 }] },
    supplementalGroups: { type: "RunAsAny" },
    allowPrivilegeEscalation: true,
    allowPrivilegedContainer: false,
    allowHostPID: true,
    future: 1,
  });
});

test.each([
  [undefined, true, ["*"]],
  [[], true, ["hostPath"]],
  [[], false, ["none"]],
  [["secret", "nfs", "secret"], true, ["hostPath", "nfs", "secret"]],
  [["hostPath", "secret"], false, ["secret"]],
])("volumes %j with host directories %s become %j", async (volumes, allowHostDirVolumePlugin, expected) => {
  expect((await store({ volumes, allowHostDirVolumePlugin })).object.volumes).toEqual(expected);
});

test("the wildcard without host directories is spelled out", async () => {
  const { volumes } = (await store({ volumes: ["*"] })).object;
  expect(volumes).toHaveLength(29);
  expect(volumes).toEqual(expect.arrayContaining(["cephFS", "storageOS", "vsphere"]));
  expect(volumes).not.toContain("hostPath");
});

test("names a field of the wrong type", async () => {
  expect(await store({ volumes: "*" })).toMatchObject({ allowed: false, message: expect.stringContaining("volumes") });
});
