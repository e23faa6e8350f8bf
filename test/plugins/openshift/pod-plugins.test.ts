import { describe, expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { namespace, pod } from "../../support/plugins.ts";
import { grantTo } from "../../support/rbac.ts";

const podIn = (home, spec, metadata = {}) =>
  pod("web", { metadata: { name: "web", namespace: home, ...metadata }, spec: { containers: [], ...spec } });
const annotatedWith = (name, key, value) => namespace(name, { annotations: { [key]: value } });
const judgeOf = (name, config, state) => createJudge({ plugins: [{ name, config }], state });

describe("ClusterResourceOverride", async () => {
  const limitRange = (name, type, min) => ({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name, namespace: "floored" },
    spec: { limits: [{ type, min }] },
  });
  const name = "autoscaling.openshift.io/ClusterResourceOverride";
  const judge = await judgeOf(
    name,
    { limitCPUToMemoryPercent: 150, cpuRequestToLimitPercent: 10, memoryRequestToLimitPercent: 29 },
    [
      ...["shop", "floored", "kube-flannel", "kubeflow"].map((it) => namespace(it)),
      annotatedWith("out", "autoscaling.openshift.io/cluster-resource-override-enabled", "True"),
      limitRange("a", "Container", { cpu: "0.4", memory: "900M" }),
      limitRange("b", "Container", { memory: "800M" }),
      limitRange("c", "Pod", { cpu: "1m" }),
    ],
  );
  const withLimits = (limits, home = "shop") => podIn(home, { initContainers: [{ name: "a", resources: { limits } }] });
  const resourcesFor = async (limits, home?) =>
    (await judge.mutate({ object: withLimits(limits, home) })).object.spec.initContainers[0].resources;

  test.each([
    ["2Gi", "593Mi", "3", "300m"],
    ["1G", "290M", "1396m", "139m"],
    ["1e9", "290e6", "1396m", "139m"],
    ["1Ki", "1Mi", "1m", "1m"],
  ])("a memory limit of %s sets the rest", async (memory, memoryRequest, cpu, cpuRequest) => {
    expect(await resourcesFor({ memory, cpu: "64" })).toEqual({
      limits: { memory, cpu },
      requests: { memory: memoryRequest, cpu: cpuRequest },
    });
  });

  test("a CPU limit alone sets the CPU request", async () => {
    expect(await resourcesFor({ cpu: 2 })).toEqual({ limits: { cpu: 2 }, requests: { cpu: "200m" } });
  });

  test("the smallest container minimum is a floor", async () => {
    expect((await resourcesFor({ memory: "2Gi" }, "floored")).requests).toEqual({ memory: "800M", cpu: "400m" });
  });

  test.each([
    ["out", false],
    ["kube-flannel", false],
    ["kubeflow", true],
  ])("namespace %s is overridden: %s", async (home, overridden) => {
    expect("requests" in (await resourcesFor({ memory: "1Gi" }, home))).toBe(overridden);
  });

  test("validation compares amounts, and names the one that is off", async () => {
    const { object } = await judge.mutate({ object: withLimits({ memory: "2Gi" }) });
    const { requests } = object.spec.initContainers[0].resources;
    requests.cpu = "0.3";
    expect((await judge.validate({ object })).allowed).toBe(true);
    delete requests.memory;
    expect((await judge.validate({ object })).message).toMatch(
      /^spec\.initContainers\[0\]\.resources\.requests\.memory: must be 593Mi[^;]*$/,
    );
  });

  test("a resize keeps to the override, unless the pod never did", async () => {
    const { object: overridden } = await judge.mutate({ object: withLimits({ cpu: 2 }) });
    const resize = (oldObject) => ({ object: withLimits({ cpu: 4 }), oldObject, subResource: "resize" });
    const requestsAfter = async (oldObject) =>
      (await judge.mutate(resize(oldObject))).object.spec.initContainers[0].resources.requests;
    expect(await requestsAfter(overridden)).toEqual({ cpu: "400m" });
    expect((await judge.validate(resize(overridden))).allowed).toBe(false);
    expect(await requestsAfter(withLimits({ cpu: 2 }))).toBeUndefined();
  });

  test("a malformed quantity and an unknown namespace are named, and a vast limit is no fault", async () => {
    expect(await judge.mutate({ object: withLimits({ memory: "lots" }) })).toMatchObject({
      code: 400,
      message: expect.stringContaining("spec.initContainers[0].resources.limits.memory"),
    });
    expect((await judge.mutate({ object: withLimits({}, "gone") })).message).toContain('"gone" does not exist');
    expect((await judge.mutate({ object: withLimits({ memory: "1e999" }) })).allowed).toBe(true);
  });
});

describe("RunOnceDuration", async () => {
  const limited = (name, value) => annotatedWith(name, "openshift.io/active-deadline-seconds-override", value);
  const judge = await judgeOf("autoscaling.openshift.io/RunOnceDuration", { activeDeadlineSecondsOverride: 60 }, [
    namespace("shop"),
    limited("slow", "+0600"),
    limited("vast", "9223372036854775807"),
    limited("beyond", "9223372036854775808"),
    limited("worded", "1h"),
  ]);

  test.each([
    ["shop", "Never", undefined, 60],
    ["shop", "OnFailure", 61, 60],
    ["shop", "Never", 59, 59],
    ["shop", "Always", undefined, undefined],
    ["slow", "Never", 900, 600],
    ["vast", "Never", undefined, 9223372036854775807n],
    ["worded", "Always", 900, 900],
  ])("in %s, %s with %s gets %s", async (home, restartPolicy, activeDeadlineSeconds, expected) => {
    const { allowed, object } = await judge.mutate({ object: podIn(home, { restartPolicy, activeDeadlineSeconds }) });
    expect([allowed, object.spec.activeDeadlineSeconds]).toEqual([true, expected]);
  });

  test.each(["beyond", "worded", "gone"])("namespace %s refuses the pod", async (home) => {
    const verdict = await judge.mutate({ object: podIn(home, { restartPolicy: "Never" }) });
    expect(verdict).toMatchObject({ code: 403, message: expect.stringContaining(home) });
  });
});

describe("PodNodeConstraints", async () => {
  const name = "scheduling.openshift.io/PodNodeConstraints";
  const judge = await judgeOf(name, {}, grantTo("sam", { resources: ["pods/binding"], verbs: ["create"] }, "shop"));
  const pinned = { nodeName: "n1", nodeSelector: { "kubernetes.io/hostname": "" } };

  test("picking a node needs the right to bind in that namespace", async () => {
    expect((await judge.validate({ object: podIn("shop", { nodeSelector: { zone: "a" } }) })).allowed).toBe(true);
    expect((await judge.validate({ object: podIn("shop", pinned), user: "sam" })).allowed).toBe(true);
    const { message } = await judge.validate({ object: podIn("lab", pinned), user: "sam" });
    expect(message).toMatch(/spec\.nodeName.*kubernetes\.io\/hostname.*create pods\/binding in namespace lab/);
  });

  test.each([
    ["system:node:n1", ["system:nodes"], { "kubernetes.io/config.mirror": "" }, true],
    ["system:node:n2", ["system:nodes"], { "kubernetes.io/config.mirror": "" }, false],
    ["system:node:n1", [], { "kubernetes.io/config.mirror": "" }, false],
    ["system:node:n1", ["system:nodes"], {}, false],
  ])("%s in %j with %j is exempt: %s", async (user, groups, annotations, allowed) => {
    const object = podIn("shop", pinned, { annotations });
    expect((await judge.validate({ object, user, groups })).allowed).toBe(allowed);
  });

  test("nor can a node be picked later, behind a scheduling gate", async () => {
    const gated = (nodeSelector) => podIn("shop", { schedulingGates: [{ name: "wait" }], nodeSelector });
    const object = gated(pinned.nodeSelector);
    expect((await judge.validate({ object, oldObject: gated({}) })).allowed).toBe(false);
    expect((await judge.validate({ object, oldObject: object })).allowed).toBe(true);
  });

  test("an empty list guards no key, and an inherited property is no key", async () => {
    for (const nodeSelectorLabelBlacklist of [[], ["constructor"]]) {
      const lax = await judgeOf(name, { nodeSelectorLabelBlacklist }, []);
      expect((await lax.validate({ object: podIn("shop", { nodeSelector: pinned.nodeSelector }) })).allowed).toBe(true);
    }
  });
});

describe("OriginPodNodeEnvironment", async () => {
  const selecting = (name, value) => annotatedWith(name, "openshift.io/node-selector", value);
  const malformed = ["a", "a==b", "a!=b", "a=b,", "a=b c", "a in (b)", "=b", "a=b\u00a0"];
  const judge = await judgeOf("scheduling.openshift.io/OriginPodNodeEnvironment", { defaultNodeSelector: "zone=a" }, [
    namespace("shop"),
    selecting("own", " tier = x,\ttier=y, constructor=\r\n"),
    selecting("free", ""),
    annotatedWith("kubernetes", "scheduler.alpha.kubernetes.io/node-selector", ""),
    ...malformed.map((text, at) => selecting(`bad-${at}`, text)),
    ...["a", "b"].map((zone) => ({ apiVersion: "v1", kind: "Node", metadata: { name: zone, labels: { zone } } })),
  ]);

  test.each([
    ["shop", { disk: "ssd", zone: "a" }],
    ["own", { disk: "ssd", tier: "y", constructor: "" }],
    ["free", { disk: "ssd" }],
    ["kubernetes", { disk: "ssd" }],
  ])("a pod in %s gets %j", async (home, expected) => {
    const { object } = await judge.mutate({ object: podIn(home, { nodeSelector: { disk: "ssd" } }) });
    expect(object.spec.nodeSelector).toEqual(expected);
    expect((await judge.validate({ object })).allowed).toBe(true);
  });

  test("another value is refused, and validation refuses a missing key", async () => {
    expect((await judge.mutate({ object: podIn("shop", { nodeSelector: { zone: "b" } }) })).message).toMatch(/zone=a/);
    expect((await judge.validate({ object: podIn("shop", {}) })).message).toMatch(/zone=a/);
  });

  test.each([
    ["a", undefined],
    ["b", "spec.nodeName: node b lacks the label zone=a, which the namespace requires"],
    ["c", 'spec.nodeName: node "c" does not exist'],
  ])("the named node %s must fit", async (nodeName, message) => {
    expect((await judge.mutate({ object: podIn("shop", { nodeName }) })).message).toBe(message);
  });

  test.each(malformed.map((text, at) => [text, `bad-${at}`]))("the selector %j is named", async (_, home) => {
    expect(await judge.mutate({ object: podIn(home, {}) })).toMatchObject({
      code: 500,
      message: expect.stringContaining(`openshift.io/node-selector of namespace ${home}`),
    });
  });
});
