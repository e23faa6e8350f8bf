import { expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import {
  CREATOR,
  expectVerdict,
  grant,
  judgeOf,
  managed,
  NO_CREATOR,
  SCHEDULING,
  setting,
  template,
  TEMPLATE_NAME,
} from "./cluster-support.ts";

const MANAGEMENT = "rancher.io/imported-cluster-version-management";
const PRINCIPAL = "field.cattle.io/creator-principal-name";

const judge = await judgeOf("management-clusters", [
  template("mild", { defaults: { warn: "baseline" } }),
  managed("Feature")(SCHEDULING, { status: { default: true } }),
  managed("User")("u-1", { principalIds: ["local://u-1"] }),
  setting("imported-cluster-version-management", "", { default: "false" }),
  ...grant("alice", {
    apiGroups: ["management.cattle.io"],
    resources: ["fleetworkspaces"],
    resourceNames: ["ours"],
    verbs: ["fleetaddcluster"],
  }),
]);

const cluster = (spec = {}, annotations = {}, status = {}) =>
  managed("Cluster")("c-1", { metadata: { annotations }, spec, status });
const imported = (choice, spec = {}) => cluster(spec, { [MANAGEMENT]: choice }, { driver: "k3s" });
const scheduled = (schedulingCustomization) =>
  cluster({ clusterAgentDeploymentCustomization: { schedulingCustomization } });
const budget = (minAvailable, maxUnavailable) => scheduled({ podDisruptionBudget: { minAvailable, maxUnavailable } });
const rke1 = (name, kubeApi = {}, kubernetesVersion = "v1.24.3-rancher1-1") =>
  cluster({ [TEMPLATE_NAME]: name, rancherKubernetesEngineConfig: { kubernetesVersion, services: { kubeApi } } });
const plugins = (...list) => ({ admissionConfiguration: { plugins: list } });
const pluginsOf = ({ object }) =>
  object.spec.rancherKubernetesEngineConfig.services.kubeApi.admissionConfiguration.plugins;

const MILD = {
  name: "PodSecurity",
  path: "",
  configuration: {
    apiVersion: "pod-security.admission.config.k8s.io/v1beta1",
    kind: "PodSecurityConfiguration",
    defaults: { warn: "baseline" },
    exemptions: {},
  },
};

test("a template's plugin is appended, replaced, and dropped with the template", async () => {
  const other = { name: "EventRateLimit" };
  expect(pluginsOf(await judge.mutate({ object: rke1("mild", plugins(other)) }))).toEqual([other, MILD]);
  expect(
    pluginsOf(await judge.mutate({ object: rke1("mild", plugins({ name: "PodSecurity", path: "/x" }, other)) })),
  ).toEqual([MILD, other]);
  const dropping = { oldObject: rke1("mild", plugins(MILD)), object: rke1("", plugins(MILD, other)) };
  expect(pluginsOf(await judge.mutate(dropping))).toEqual([other]);
  await expectVerdict(judge.validate(dropping), "came from the template mild");
});

test("an imported cluster follows the system's version management by default, also on a dry run", async () => {
  expect((await judge.mutate({ object: imported("") })).object.metadata.annotations[MANAGEMENT]).toBe("system-default");
  await expectVerdict(judge.validate({ object: imported(undefined), dryRun: true }));
  await expectVerdict(judge.validate({ object: rke1("mild"), dryRun: true }));
});

test.each([
  [cluster({ fleetWorkspaceName: "ours" })],
  [cluster({ fleetWorkspaceName: "theirs" }), "fleetaddcluster", 401],
  [cluster({}, { [CREATOR]: "u-1", [NO_CREATOR]: "" }), NO_CREATOR],
  [cluster({}, { [CREATOR]: "u-1", [PRINCIPAL]: "local://u-1" })],
  [cluster({}, { [CREATOR]: "u-1", [PRINCIPAL]: "local://u-2" }), PRINCIPAL],
  [budget("0", "100%")],
  [budget("+02", "")],
  [budget("", ""), "needs"],
  [budget("0", "0"), "both"],
  [budget("1", "1"), "only one"],
  [budget("-1", ""), "minAvailable"],
  [budget("", "05%"), "maxUnavailable"],
  [budget(1, ""), "minAvailable must be a string", 500],
  [scheduled({ priorityClass: { value: -1e9, preemptionPolicy: "Never" } })],
  [scheduled({ priorityClass: { value: 1e9 + 1 } }), "priorityClass"],
  [scheduled({ priorityClass: { preemptionPolicy: "never" } }), "preemptionPolicy"],
  [rke1("mild", plugins(MILD))],
  [rke1("mild", plugins({ name: "PodSecurity" })), "exactly"],
  [rke1("mild", plugins(MILD), "v1.25.0"), "exactly"],
  [rke1("mild", {}, "v1.22.0"), "1.23"],
  [rke1("", {}, "v1.22"), "kubernetesVersion", 500],
  [rke1("gone"), "gone"],
  [rke1("mild", { extraArgs: { "admission-control-config-file": "" } }), "extraArgs"],
  [imported(undefined), MANAGEMENT],
  [imported("yes"), MANAGEMENT],
])("creation %#", (object, mention?, code?) => expectVerdict(judge.validate({ object }), mention, code));

test("the workspace and the creator stay, and so does the local cluster", async () => {
  const oldObject = cluster({ fleetWorkspaceName: "theirs" });
  await expectVerdict(judge.validate({ oldObject, object: oldObject }));
  await expectVerdict(judge.validate({ oldObject, object: cluster() }), "emptied");
  await expectVerdict(judge.validate({ oldObject: cluster(), object: cluster({}, { [CREATOR]: "u-1" }) }), CREATOR);
  await expectVerdict(judge.validate({ oldObject: cluster(), object: cluster({}, { [NO_CREATOR]: "" }) }));
  await expectVerdict(judge.validate({ oldObject }));
  await expectVerdict(judge.validate({ oldObject: managed("Cluster")("local") }), "local");
});

test("with the Feature off, scheduling may only stay or go", async () => {
  const off = await judgeOf("management-clusters", [
    managed("Feature")(SCHEDULING, { spec: { value: false }, status: { default: true } }),
  ]);
  await expectVerdict(off.validate({ oldObject: budget("x", ""), object: budget("x", undefined) }));
  await expectVerdict(off.validate({ oldObject: budget("1", ""), object: cluster() }));
  await expectVerdict(off.validate({ oldObject: budget("1", ""), object: budget("2", "") }), SCHEDULING);
  await expectVerdict(off.validate({ object: scheduled({ priorityClass: {} }) }), SCHEDULING);
});

test.each([
  ["system-default", { kubernetesVersion: "v2" }, 1],
  ["true", { kubernetesVersion: "v2" }, 0],
  ["false", { kubernetesVersion: "v1", k3supgradeStrategy: { workerConcurrency: 0 } }, 0],
  ["false", { kubernetesVersion: "v1", k3supgradeStrategy: { workerConcurrency: 2 } }, 1],
])("under version management %s, %j gets %i warnings", async (choice, k3sConfig, count) => {
  const oldObject = imported(choice, { k3sConfig: { kubernetesVersion: "v1" } });
  const { allowed, warnings } = await judge.validate({ oldObject, object: imported(choice, { k3sConfig }) });
  expect([allowed, warnings?.length ?? 0]).toEqual([true, count]);
});

test("downstream, the creator and version management go unchecked", async () => {
  const downstream = await createJudge({ profiles: ["rancher-downstream"] });
  await expectVerdict(
    downstream.validate({ object: cluster({}, { [CREATOR]: "u-1", [NO_CREATOR]: "" }, { driver: "rke2" }) }),
  );
  await expectVerdict(downstream.validate({ object: cluster({ fleetWorkspaceName: "ours" }) }), "fleetaddcluster", 401);
});
