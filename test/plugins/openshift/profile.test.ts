import { describe, expect, test, vi } from "vitest";
import { isRealOpenShift } from "../../../src/plugins/openshift/real-openshift.ts";
import { skipAtRunLevel } from "../../../src/plugins/openshift/run-level.ts";
import { createJudge } from "../../support/judge.ts";
import { namespace, pod } from "../../support/plugins.ts";
import { admissionRequest } from "../../support/requests.ts";
import { shop, standard } from "./scc-support.ts";

const SCC = "security.openshift.io/SecurityContextConstraint";
const OVERRIDE = "autoscaling.openshift.io/ClusterResourceOverride";
const DURATION = "autoscaling.openshift.io/RunOnceDuration";
const CONSTRAINTS = "scheduling.openshift.io/PodNodeConstraints";
const ENVIRONMENT = "scheduling.openshift.io/OriginPodNodeEnvironment";
const RANGER = "network.openshift.io/ExternalIPRanger";
const ENDPOINTS = "network.openshift.io/RestrictedEndpointsAdmission";
const BINDINGS = "authorization.openshift.io/RestrictSubjectBindings";
const INGRESS = "route.openshift.io/IngressAdmission";
const ALLOCATION = "security.openshift.io/NamespaceSecurityAllocation";

const profileWith = (...plugins) => createJudge({ profiles: ["openshift"], plugins });
const namesOf = ({ links }) => links.map(({ name }) => name);

test("plugins run in OpenShift's order, whatever the config's", async () => {
  const order = [OVERRIDE, BINDINGS, DURATION, CONSTRAINTS, ENVIRONMENT, RANGER, ENDPOINTS, SCC, INGRESS];
  const names = namesOf(await profileWith(...order.toReversed().map((name) => ({ name }))));
  expect(names.filter((name) => order.includes(name))).toEqual(order);
});

test("one plugin is off until named, and any can be switched off", async () => {
  const names = namesOf(await profileWith({ name: INGRESS, enabled: false }));
  expect([BINDINGS, INGRESS, SCC].map((name) => names.includes(name))).toEqual([false, false, true]);
});

test.each([OVERRIDE, DURATION, CONSTRAINTS, RANGER, ENDPOINTS])("%s is inert without a config", async (name) => {
  const [{ rules, reads }] = (await createJudge({ plugins: [{ name }] })).links;
  expect([rules, reads]).toEqual([[], []]);
});

test.each([
  [OVERRIDE, {}, "config: set at least one of"],
  [OVERRIDE, { cpuRequestToLimitPercent: 101 }, "config.cpuRequestToLimitPercent"],
  [OVERRIDE, { kind: "RunOnceDurationConfig", cpuRequestToLimitPercent: 1 }, "config.kind"],
  [DURATION, { activeDeadlineSecondsOverride: 0 }, "config.activeDeadlineSecondsOverride"],
  [CONSTRAINTS, { nodeSelectorLabelBlacklist: ["a", "b c"] }, "config.nodeSelectorLabelBlacklist[1]"],
  [ENVIRONMENT, { defaultNodeSelector: "zone" }, "config.defaultNodeSelector"],
  [RANGER, { externalIPNetworkCIDRs: ["!10.0.0.0/33"] }, "config.externalIPNetworkCIDRs[0]"],
  [ENDPOINTS, { restrictedCIDRs: ["10.0.0.1"] }, "config.restrictedCIDRs[0]"],
  [INGRESS, { allowHostNameChanges: true }, "config.allowHostNameChanges"],
  [ALLOCATION, { uidAllocatorRange: "0-99/10" }, "config.uidAllocatorRange"],
  [ALLOCATION, { uidAllocatorRange: "100-105/10" }, "config.uidAllocatorRange"],
  [ALLOCATION, { mcsAllocatorRange: "s0:/6" }, "config.mcsAllocatorRange"],
])("%s with %j stops the start", async (name, config, key) => {
  await expect(createJudge({ plugins: [{ name, config }] })).rejects.toThrow(key);
});

describe("run levels", () => {
  const atLevel = (level) =>
    namespace(`level-${level}`, {
      ...shop.metadata,
      name: `level-${level}`,
      labels: { "openshift.io/run-level": level },
    });
  const state = [...standard, shop, atLevel("0"), atLevel("1"), atLevel("2")];
  const hostPod = (home) =>
    pod("web", { metadata: { name: "web", namespace: home }, spec: { hostPID: true, containers: [] } });

  test("skip SCCs by label and by name, only in the profile", async () => {
    const homes = ["level-0", "level-1", "level-2", "shop", "default", "kube-system", "openshift-dns"];
    const allowedBy = async (config) => {
      const judge = await createJudge({ ...config, state });
      const verdicts = await Promise.all(homes.map((home) => judge.validate({ object: hostPod(home) }, 500)));
      return homes.filter((_, at) => verdicts[at].allowed);
    };
    const profile = { profiles: ["openshift"], plugins: [{ name: ENVIRONMENT, enabled: false }] };
    expect(await allowedBy(profile)).toEqual(["level-0", "level-1", "kube-system"]);
    expect(await allowedBy({ plugins: [{ name: SCC }] })).toEqual([]);
  });

  function run(object, view) {
    const validate = vi.fn();
    const plugin = skipAtRunLevel({ rules: [], validate });
    const result = plugin.validate(admissionRequest({ object }), { cluster: { runLevelNamespaces: view }, skip() {} });
    return { result, validate };
  }

  test("stay synchronous on a snapshot hit", () => {
    const { result, validate } = run(hostPod("shop"), { get: () => shop });
    expect([result, validate.mock.calls.length]).toEqual([undefined, 1]);
  });

  test("read a namespace that the snapshot lacks live", async () => {
    const { result, validate } = run(hostPod("level-1"), { get: () => undefined, fetch: async () => atLevel("1") });
    await result;
    expect(validate).not.toHaveBeenCalled();
  });

  test("judge a Namespace by its new labels, and skip nothing cluster-scoped", () => {
    const view = { get: () => atLevel("1") };
    expect(run(atLevel("0"), { get: () => shop }).validate).not.toHaveBeenCalled();
    expect(run(namespace("level-1"), view).validate).toHaveBeenCalled();
    expect(run({ apiVersion: "v1", kind: "Node", metadata: { name: "n" } }, view).validate).toHaveBeenCalled();
  });
});

test("a failed discovery is not taken for plain Kubernetes", async () => {
  await expect(isRealOpenShift({ discover: () => Promise.reject(new Error("down")) })).rejects.toThrow("down");
});
