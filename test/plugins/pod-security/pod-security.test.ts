import { describe, expect, test } from "vitest";
import { checksOf } from "../../../src/plugins/pod-security/levels.ts";
import podSecurity from "../../../src/plugins/pod-security/plugin.ts";
import { inspectorFor } from "../../../src/plugins/pod-security/violations.ts";
import { createJudge } from "../../support/judge.ts";
import { pod } from "../../support/plugins.ts";
import { randomPods } from "./random-pods.ts";

const judgeWith = (config) => createJudge({ plugins: [{ name: "pod-security", config }] });
const judges = { baseline: await judgeWith({ level: "baseline" }), restricted: await judgeWith(undefined) };
const repairing = await judgeWith({ repair: true });

const LOCKED = { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
const INHERITED = { runAsNonRoot: true, seccompProfile: { type: "RuntimeDefault" } };
const APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/app";

/** A pod that meets restricted, but for these changes. */
const hardened = ({ annotations, spec, podSettings, container, settings } = {}) =>
  structuredClone(
    pod("web", {
      metadata: { name: "web", namespace: "shop", annotations },
      spec: {
        securityContext: { ...INHERITED, ...podSettings },
        containers: [{ name: "app", image: "app", securityContext: { ...LOCKED, ...settings }, ...container }],
        ...spec,
      },
    }),
  );
const withEphemeral = (object, ...ephemeralContainers) =>
  structuredClone({ ...object, spec: { ...object.spec, ephemeralContainers } });
const volume = (source) => ({ spec: { volumes: [{ name: "data", ...source }] } });
const adding = (name) => ({ settings: { capabilities: { drop: ["ALL"], add: [name] } } });
const probe = (host) => ({ container: { lifecycle: { preStop: { httpGet: { host } } } } });
const sysctl = (name) => ({ podSettings: { sysctls: [{ name }] } });

// The check, a change that it refuses, what the refusal names, and a near change that it allows.
// prettier-ignore
const CASES = [
  ["host-namespaces", { spec: { hostIPC: true } }, "pod: hostIPC", { spec: { hostIPC: false } }],
  ["host-ports", { container: { ports: [{ hostPort: 80 }] } }, "hostPort 80", { container: { ports: [{ hostPort: 0 }] } }],
  ["host-probes", probe("example.com"), "lifecycle.preStop.httpGet.host", probe("")],
  ["host-process", { podSettings: { windowsOptions: { hostProcess: true } } }, "hostProcess", { settings: { windowsOptions: { hostProcess: false } } }],
  ["host-path", volume({ hostPath: { path: "/" } }), 'volume "data": hostPath', volume({ nfs: {} })],
  ["privileged", { settings: { privileged: true } }, 'container "app": securityContext.privileged', { settings: { privileged: false } }],
  ["proc-mount", { spec: { hostUsers: false }, settings: { procMount: "Unmasked" } }, "procMount", { settings: { procMount: "Default" } }],
  ["app-armor", { annotations: { [APP_ARMOR]: "unconfined" } }, APP_ARMOR, { annotations: { [APP_ARMOR]: "localhost/a" } }],
  ["app-armor", { settings: { appArmorProfile: { type: "Unconfined" } } }, "appArmorProfile", { settings: { appArmorProfile: { type: "Localhost" } } }],
  ["se-linux", { settings: { seLinuxOptions: { type: "spc_t" } } }, '"spc_t"', { settings: { seLinuxOptions: { type: "container_engine_t" } } }],
  ["se-linux", { podSettings: { seLinuxOptions: { role: "r" } } }, "seLinuxOptions.role", { podSettings: { seLinuxOptions: { level: "s0" } } }],
  ["sysctls", sysctl("kernel.msgmax"), '"kernel.msgmax"', sysctl("net.ipv4.tcp_rmem")],
  ["baseline-capabilities", adding("NET_RAW"), '"NET_RAW"', adding("CHOWN")],
  ["baseline-seccomp", { settings: { seccompProfile: { type: "Unconfined" } } }, '"Unconfined"', { podSettings: { seccompProfile: null } }],
  ["volume-types", volume({ nfs: {} }), 'volume "data": nfs', volume({ csi: {} })],
  ["volume-types", volume({}), "an unknown type", volume({ emptyDir: {}, hostPath: null })],
  ["restricted-capabilities", adding("CHOWN"), '"CHOWN"', adding("NET_BIND_SERVICE")],
  ["restricted-capabilities", { settings: { capabilities: { drop: ["all"] } } }, "drop must hold ALL", { spec: { os: { name: "windows" } }, settings: { capabilities: null } }],
  ["restricted-seccomp", { podSettings: { seccompProfile: null } }, "seccompProfile", { podSettings: { seccompProfile: null }, settings: INHERITED }],
  ["privilege-escalation", { settings: { allowPrivilegeEscalation: null } }, "allowPrivilegeEscalation", { spec: { os: { name: "windows" } }, container: { securityContext: null } }],
  ["run-as-non-root", { podSettings: { runAsNonRoot: false }, settings: INHERITED }, "pod: securityContext.runAsNonRoot", { podSettings: { runAsNonRoot: null }, settings: INHERITED }],
  ["run-as-non-root", { spec: { os: { name: "windows" }, securityContext: null } }, "runAsNonRoot", { spec: { os: { name: "windows" } } }],
  ["run-as-user", { spec: { hostUsers: false }, settings: { runAsUser: 0 } }, "runAsUser", { settings: { runAsUser: 1 } }],
];

describe.each(["baseline", "restricted"].map((it) => [it, checksOf(it)]))("%s", (level, checks) => {
  test.each(checks.map(({ id }) => id))("%s", async (id) => {
    const cases = CASES.filter(([check]) => check === id);
    expect(cases).not.toEqual([]);
    for (const [, bad, named, good] of cases) {
      expect(inspectorFor(checks)(hardened(bad))).toMatchObject([{ check: id }]);
      const refused = await judges[level].validate({ object: hardened(bad) });
      expect(refused).toMatchObject({ code: 403, message: expect.stringContaining(named) });
      expect(await judges[level].validate({ object: hardened(good) })).toMatchObject({ allowed: true });
    }
  });
});

test("one refusal names every container, volume and field", async () => {
  const securityContext = { privileged: true };
  const spec = {
    hostPID: true,
    volumes: ["a", "b"].map((name) => ({ name, hostPath: {} })),
    initContainers: [{ name: "setup", securityContext }],
    containers: [{ name: "fine" }, { name: "app", securityContext, ports: [{ hostPort: 80 }] }],
    ephemeralContainers: [{ name: "debug", securityContext }],
  };
  const { message } = await judges.baseline.validate({ object: pod("web", { spec }) });
  expect(message.split("; ")).toEqual([
    "the pod does not meet the Pod Security level baseline: pod: hostPID must not be true",
    'volume "a": hostPath must not be used',
    'volume "b": hostPath must not be used',
    'init container "setup": securityContext.privileged must not be true',
    'container "app": ports must not use the hostPort 80',
    'container "app": securityContext.privileged must not be true',
    'ephemeral container "debug": securityContext.privileged must not be true',
  ]);
});

test("a field of the wrong type is refused by name", async () => {
  expect(await repairing.mutate({ object: hardened({ settings: { privileged: "no" } }) })).toMatchObject({
    code: 400,
    message: expect.stringContaining("spec.containers[0].securityContext.privileged"),
  });
});

test("an update is judged only if it brings a new image or container", async () => {
  const [a, b] = ["a", "b"].map((name) => ({ name, image: name }));
  const oldObject = withEphemeral(pod(), a, b);
  const allowed = async (object, subResource?) =>
    (await judges.restricted.validate({ object, oldObject, subResource })).allowed;
  const reimaged = structuredClone(oldObject);
  reimaged.spec.containers[0].image = "other";
  expect(await allowed({ ...oldObject, metadata: { ...oldObject.metadata, labels: { a: "b" } } })).toBe(true);
  expect(await allowed(withEphemeral(pod(), b, a), "ephemeralcontainers")).toBe(true);
  expect(await allowed(reimaged, "status")).toBe(true);
  expect(await allowed(reimaged)).toBe(false);
  expect(await allowed(withEphemeral(pod(), a, b, { name: "c" }), "ephemeralcontainers")).toBe(false);
});

test("a wrong config names its key", () => {
  expect(() => podSecurity({ level: "privileged" })).toThrow("config.level");
  expect(() => podSecurity({ repairs: true })).toThrow("repairs");
});

describe("repair", () => {
  test.each([undefined, { repair: false }, { level: "baseline", repair: true }])("%j has no mutator", (config) => {
    expect(podSecurity(config)).not.toHaveProperty("mutate");
  });

  test("fills in what is unset, and warns of each change", async () => {
    const containers = [{ name: "a" }, { name: "b", securityContext: { capabilities: { drop: ["KILL"] } } }];
    const { object, warnings } = await repairing.mutate({ object: pod("web", { spec: { containers } }) });
    expect(object.spec).toEqual({
      securityContext: INHERITED,
      containers: [
        { name: "a", securityContext: LOCKED },
        { name: "b", securityContext: { ...LOCKED, capabilities: { drop: ["KILL", "ALL"] } } },
      ],
    });
    expect(warnings).toEqual([
      'pod-security added ALL to securityContext.capabilities.drop in container "a", container "b"',
      "pod-security set securityContext.seccompProfile.type to RuntimeDefault in the pod",
      'pod-security set securityContext.allowPrivilegeEscalation to false in container "a", container "b"',
      "pod-security set securityContext.runAsNonRoot to true in the pod",
    ]);
  });

  test.each([
    { settings: { allowPrivilegeEscalation: true } },
    { settings: { allowPrivilegeEscalation: null, privileged: true } },
    { settings: { allowPrivilegeEscalation: null, capabilities: { drop: ["ALL"], add: ["CAP_SYS_ADMIN"] } } },
    { podSettings: { runAsNonRoot: false, seccompProfile: { type: "Unconfined" } } },
    {
      podSettings: { seccompProfile: null },
      annotations: { "seccomp.security.alpha.kubernetes.io/pod": "localhost/a" },
    },
  ])("leaves %j to be refused", async (change) => {
    expect(await repairing.mutate({ object: hardened(change) })).toMatchObject({ allowed: true, patch: undefined });
    expect(await repairing.validate({ object: hardened(change) })).toMatchObject({ code: 403 });
  });

  test("touches only new ephemeral containers on an update", async () => {
    const oldObject = withEphemeral(pod(), { name: "old" });
    const object = withEphemeral(pod(), { name: "new" }, { name: "old" });
    expect((await repairing.mutate({ object, oldObject, subResource: "ephemeralcontainers" })).patch).toEqual([
      { op: "add", path: "/spec/ephemeralContainers/0/securityContext", value: { ...LOCKED, ...INHERITED } },
    ]);
    expect((await repairing.mutate({ object, oldObject })).patch).toBeUndefined();
  });

  test("only adds, is idempotent, and passes every random pod that asks for nothing forbidden", async () => {
    const inspect = inspectorFor(checksOf("restricted"));
    const isOmission = ({ message }) => /here or in the pod|drop must hold|Escalation must be false/.test(message);
    let rescued = 0;
    for (const original of randomPods(600, 7)) {
      const before = inspect(original);
      const { object, patch, warnings } = await repairing.mutate({ object: original });
      expect(Boolean(warnings)).toBe(Boolean(patch));
      expect(patch?.filter(({ op, path }) => op !== "add" && !path.endsWith("/drop")) ?? []).toEqual([]);
      expect(await repairing.mutate({ object })).toMatchObject({ patch: undefined, warnings: undefined });
      if (before.length === 0) expect(patch).toBeUndefined();

      const requests = before.filter((violation) => !isOmission(violation));
      expect(inspect(object).filter((violation) => !isOmission(violation))).toEqual(requests);
      if (requests.length > 0 || /Escalation":true|seccomp\.security/.test(JSON.stringify(original))) continue;
      expect(await repairing.validate({ object })).toMatchObject({ allowed: true });
      if (patch) rescued++;
    }
    expect(rescued).toBeGreaterThan(40);
  });
});
