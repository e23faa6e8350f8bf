import { describe, expect, test } from "vitest";
import { parseBlock } from "../../../src/plugins/openshift/scc/allocation.ts";
import { podOf, underScc } from "./scc-support.ts";

const container = (securityContext) => podOf({}, { securityContext });
const pod = (securityContext) => podOf({ securityContext });
const volume = (source) => podOf({ volumes: [{ name: "data", ...source }] });
const projected = (...sources) => volume({ projected: { sources } });
const sysctl = (name) => pod({ sysctls: [{ name, value: "1" }] });
const hostPort = (port) => podOf({}, { ports: [{ containerPort: 80, hostPort: port }] });
const seccomp = (type, localhostProfile?) => ({ seccompProfile: { type, localhostProfile } });
const label = (seLinuxOptions) => ({ seLinuxOptions });

const POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod";
const APP_SECCOMP = "container.seccomp.security.alpha.kubernetes.io/app";
const mustRunAs = { type: "MustRunAs" };
const inRange = { runAsUser: { type: "MustRunAsRange" } };
const nonRoot = { runAsUser: { type: "MustRunAsNonRoot" } };
const token = { serviceAccountToken: { path: "token" } };
const caBundle = { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } };

// Each row: the field that the refusal names, the SCC, a pod that fits it, and one that does not.
// prettier-ignore
test.each([
  ["spec.hostNetwork", { allowHostPID: true }, podOf({ hostPID: true }), podOf({ hostNetwork: true })],
  ["spec.hostPID", { allowHostIPC: true }, podOf({ hostIPC: true }), podOf({ hostPID: true })],
  ["spec.hostIPC", { allowHostNetwork: true }, podOf({ hostNetwork: true }), podOf({ hostIPC: true })],
  ["spec.hostUsers", { userNamespaceLevel: "RequirePodLevel" }, podOf({ hostUsers: false }), podOf()],
  ["spec.containers[0].ports[0].hostPort", {}, hostPort(0), hostPort(80)],
  ["spec.containers[0].securityContext.privileged", { allowHostPorts: true }, hostPort(80), container({ privileged: true })],
  ["spec.initContainers[0].securityContext.privileged", {}, container({ privileged: false }), podOf({ initContainers: [{ name: "init", securityContext: { privileged: true } }] })],
  ["allowPrivilegeEscalation", { allowPrivilegeEscalation: false }, podOf(), container({ allowPrivilegeEscalation: true })],
  ["readOnlyRootFilesystem", { readOnlyRootFilesystem: true }, podOf(), container({ readOnlyRootFilesystem: false })],
  ["runAsUser must be 7", { runAsUser: { type: "MustRunAs", uid: 7 } }, pod({ runAsUser: 7 }), container({ runAsUser: 8 })],
  ["spec.securityContext.runAsUser must be from 5000 to 5099", inRange, pod({ runAsUser: 5099 }), pod({ runAsUser: 5100 })],
  ["spec.containers[0].securityContext.runAsUser", inRange, podOf({ securityContext: { runAsUser: 0 } }, { securityContext: { runAsUser: 5000 } }), container({ runAsUser: 4999 })],
  ["runAsUser must not be 0", nonRoot, pod({ runAsUser: 1 }), pod({ runAsUser: 0 })],
  ["runAsNonRoot", nonRoot, podOf(), container({ runAsUser: 1, runAsNonRoot: false })],
  ["fsGroup must be 7000", { fsGroup: mustRunAs }, pod({ fsGroup: 7000 }), pod({ fsGroup: 7001 })],
  ["fsGroup must be from 0 to 9", { fsGroup: { ...mustRunAs, ranges: [{ max: 9 }] } }, pod({ fsGroup: 0 }), pod({ fsGroup: 10 })],
  ["supplementalGroups", { supplementalGroups: mustRunAs }, pod({ supplementalGroups: [7009, 8001] }), pod({ supplementalGroups: [7000, 7010] })],
  ["spec.securityContext.seLinuxOptions", { seLinuxContext: mustRunAs }, pod(label({ level: "s0:c1,c2" })), pod(label({ level: "s0:c1" }))],
  ["spec.containers[0].securityContext.seLinuxOptions", { seLinuxContext: mustRunAs }, podOf(), container(label({ level: "s0:c2,c1", type: "spc_t" }))],
  ["capabilities.add", { allowedCapabilities: ["ALL", "KILL"] }, container({ capabilities: { add: ["KILL"] } }), container({ capabilities: { add: ["CHOWN"] } })],
  ["seccompProfile must be left out", {}, podOf(), pod(seccomp("RuntimeDefault"))],
  ["spec.containers[0].securityContext.seccompProfile", { seccompProfiles: ["docker/default"] }, container(seccomp("RuntimeDefault")), container(seccomp("Unconfined"))],
  [APP_SECCOMP, { seccompProfiles: ["localhost/a"] }, pod(seccomp("Localhost", "a")), podOf({}, {}, { [APP_SECCOMP]: "localhost/b" })],
  ["sysctls[0]", {}, sysctl("net.ipv4.tcp_rmem"), sysctl("kernel.sem")],
  ["sysctls[0]", { allowedUnsafeSysctls: ["kernel.*"], forbiddenSysctls: ["kernel.shm*"] }, sysctl("kernel.sem"), sysctl("kernel.shm_rmid_forced")],
  ["spec.volumes[0] must not be of type hostPath", { volumes: ["*"] }, volume({ cephfs: {} }), volume({ emptyDir: {}, hostPath: { path: "/" } })],
  ["an unknown type", { volumes: ["vsphere"] }, volume({ vsphereVolume: {} }), volume({ future: {} })],
  ["type projected", { volumes: ["secret"] }, projected(token, caBundle), projected(token, { configMap: { name: "other" } })],
  ["type projected", { volumes: ["secret"] }, projected(token), projected({ serviceAccountToken: { path: "token", audience: "vault" } })],
  ["flexVolume.driver", { allowedFlexVolumes: [{ driver: "a" }] }, volume({ flexVolume: { driver: "a" } }), volume({ flexVolume: { driver: "b" } })],
])("refuses and names %s", async (field, scc, fitting, unfitting) => {
  const review = await underScc(scc);
  expect(await review("mutate", fitting)).toMatchObject({ allowed: true });
  for (const phase of ["mutate", "validate"]) {
    expect(await review(phase, unfitting)).toMatchObject({ allowed: false, code: 403, message: expect.stringContaining(field) });
  }
});

describe("defaults", () => {
  // prettier-ignore
  test.each([
    ["none under a lax SCC", {}, undefined, undefined],
    ["the lowest uid", inRange, undefined, { runAsUser: 5000, runAsNonRoot: true }],
    ["uid 0 is not marked non-root", { runAsUser: { type: "MustRunAs", uid: 0 } }, undefined, { runAsUser: 0 }],
    ["non-root without a uid", nonRoot, undefined, { runAsNonRoot: true }],
    ["a read-only root", { readOnlyRootFilesystem: true }, undefined, { readOnlyRootFilesystem: true }],
    ["no escalation", { allowPrivilegeEscalation: false }, undefined, { allowPrivilegeEscalation: false }],
    ["default escalation", { defaultAllowPrivilegeEscalation: false }, undefined, { allowPrivilegeEscalation: false }],
    ["none of it when privileged", { defaultAllowPrivilegeEscalation: false, allowPrivilegedContainer: true }, { privileged: true }, { privileged: true }],
    ["none of it with CAP_SYS_ADMIN", { defaultAllowPrivilegeEscalation: false, defaultAddCapabilities: ["CAP_SYS_ADMIN"] }, undefined, { capabilities: { add: ["CAP_SYS_ADMIN"] } }],
    ["merged capabilities", { defaultAddCapabilities: ["B", "A", "Z"], requiredDropCapabilities: ["C"] }, { capabilities: { drop: ["Z"] } }, { capabilities: { add: ["A", "B"], drop: ["C", "Z"] } }],
    ["complete capabilities keep their order", { requiredDropCapabilities: ["C"] }, { capabilities: { drop: ["Z", "C"] } }, { capabilities: { drop: ["Z", "C"] } }],
  ])("of a container: %s", async (_name, scc, own, expected) => {
    const { object } = await (await underScc(scc))("mutate", container(own));
    expect(object.spec.containers[0].securityContext).toEqual(expected);
  });

  test("of the pod come from its namespace", async () => {
    const scc = { fsGroup: mustRunAs, supplementalGroups: mustRunAs, seLinuxContext: mustRunAs };
    const { object } = await (await underScc({ ...scc, seccompProfiles: ["*", "localhost/a"] }))("mutate", podOf());
    expect(object.metadata.annotations[POD_SECCOMP]).toBe("localhost/a");
    expect(object.spec.securityContext).toEqual({
      fsGroup: 7000,
      supplementalGroups: [7000],
      ...label({ level: "s0:c2,c1" }),
      ...seccomp("Localhost", "a"),
    });
  });

  test("a seccomp annotation overrules the field, and validation refuses their disagreeing", async () => {
    const review = await underScc({ seccompProfiles: ["runtime/default", "odd"] });
    const unconfined = { securityContext: seccomp("Unconfined") };
    const annotations = { [POD_SECCOMP]: "runtime/default", [APP_SECCOMP]: "odd" };
    const { object } = await review("mutate", podOf(unconfined, unconfined, annotations));
    expect(object.spec.securityContext).toEqual(seccomp("RuntimeDefault"));
    expect(object.spec.containers[0].securityContext).toEqual({});
    expect((await review("validate", podOf(unconfined, unconfined, annotations))).allowed).toBe(false);
  });
});

test.each([
  ["10/5", { min: 10, max: 14 }],
  ["10-15", { min: 10, max: 15 }],
  [" 010/ 5 and more", { min: 10, max: 14 }],
  ["0/0", { min: 0, max: 4294967295 }],
  ["4294967295/2", { min: 4294967295, max: 0 }],
  ...["10", "10 /5", "+10/5", "\n10/5", "1-2/3", "4294967296/1", "0x10/5"].map((text) => [text, undefined]),
])("reads the block %j", (text, range) => {
  expect(parseBlock(text)).toEqual(range);
});

test.each([
  ["object.spec.hostNetwork", podOf({ hostNetwork: "true" })],
  ["object.spec.containers must", podOf({ containers: {} })],
  ["object.spec.containers[0].securityContext.runAsUser", container({ runAsUser: "0" })],
  ["object.spec.volumes[0].hostPath", volume({ hostPath: "/" })],
  ["object.spec.volumes[0].projected.sources", volume({ projected: { sources: 1 } })],
])("names the wrong-typed field %s", async (field, object) => {
  const answer = await (await underScc({ volumes: ["secret"] }))("mutate", object);
  expect(answer).toMatchObject({ allowed: false, code: 400, message: expect.stringContaining(field) });
});
