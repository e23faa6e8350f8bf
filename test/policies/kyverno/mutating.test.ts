import { describe, expect, onTestFinished, test } from "vitest";
import plugin, { MutatingPolicy } from "../../../src/policies/kyverno/mutating.ts";
import { configMap, deployment, documents } from "../../simulator/support.ts";
import { startGateway } from "../../support/gateway.ts";
import {
  applying,
  around,
  CONTAINERS,
  creating,
  mutating,
  on,
  patching,
  pod,
  SETTINGS,
  testerWith,
} from "./support.ts";

const label = (value) => applying(`Object{metadata: Object.metadata{labels: {"seen": ${value}}}}`);
const HOSTNAME = patching("op: 'add', path: '/spec/hostname', value: 'h'");

test("each mutation sees the last, and a variable keeps its first value", async () => {
  const variables = [{ name: "data", expression: "object.data" }];
  const steps = [
    patching("op: 'add', path: '/data/b', value: variables.data.a"),
    label("string(size(variables.data)) + string(size(object.data))"),
  ];
  const tester = await testerWith([mutating("p", "configmaps", steps, { variables })]);
  const { object } = await tester.review(configMap("c", { a: "1" }));
  expect(object).toMatchObject({ data: { a: "1", b: "1" }, metadata: { labels: { seen: "12" } } });
});

test("an error refuses, or under Ignore costs all of the policy's mutations", async () => {
  const steps = [label("'yes'"), patching("op: 'remove', path: '/absent'")];
  const [strict, forgiving] = ["Fail", "Ignore"].map((failurePolicy) =>
    mutating("p", "configmaps", steps, { failurePolicy }),
  );
  expect((await (await testerWith([strict])).review(configMap("c"))).message).toContain("mutations[1] failed");
  const { allowed, object } = await (await testerWith([forgiving])).review(configMap("c"));
  expect([allowed, object.metadata.labels]).toEqual([true, undefined]);
});

test("serve answers with a patch of the changes alone", async () => {
  const policies = [mutating("a", "pods", [HOSTNAME]), mutating("b", "pods", [label("object.spec.hostname")])];
  const files = { "policies.yaml": documents(...policies) };
  const gateway = await startGateway({ config: { policies: ["policies.yaml"] }, files });
  onTestFinished(() => gateway.stop());
  const object = pod({ activeDeadlineSeconds: 2n ** 62n + 1n });
  object.metadata.managedFields = [{ manager: "kubectl", operation: "Update", fieldsV1: { "f:spec": {} } }];
  expect((await gateway.review("/mutate", { object })).patch).toEqual([
    { op: "add", path: "/metadata/labels", value: { seen: "h" } },
    { op: "add", path: "/spec/hostname", value: "h" },
  ]);
});

test("an atomic field needs useServerSideApply", async () => {
  const steps = [applying("Object{spec: Object.spec{nodeSelector: {'a': 'b'}}}")];
  expect((await (await testerWith([mutating("p", "pods", steps)])).review(pod())).message).toContain("atomic");
  const tester = await testerWith([mutating("p", "pods", steps, { evaluation: { useServerSideApply: true } })]);
  expect((await tester.review(pod())).object.spec.nodeSelector).toEqual({ a: "b" });
});

describe("autogen", () => {
  test("a JSONPatch and labels go to the template", async () => {
    const tester = await testerWith([mutating("p", "pods", [HOSTNAME, label("'yes'")])]);
    const { object } = await tester.review(deployment("web", CONTAINERS));
    expect(object.spec.template.metadata).toEqual({ labels: { name: "web", seen: "yes" } });
    expect(object.spec.template.spec.hostname).toBe("h");
    expect([object.spec.hostname, object.metadata.labels]).toEqual([undefined, undefined]);
  });

  test("a change that adds up is made once, to the pod", async () => {
    const sidecar = patching("op: 'add', path: '/spec/containers/-', value: {'name': 'side', 'image': 'side'}");
    const result = await (await testerWith([mutating("p", "pods", [sidecar])])).review(deployment("web", CONTAINERS));
    expect(result.object.spec.template.spec.containers).toHaveLength(1);
    expect(result.pod.object.spec.containers).toHaveLength(2);
  });

  test("a stored Job, and a Deployment's ReplicaSet, keep their templates", async () => {
    const compiled = new MutatingPolicy([mutating("p", "pods", [HOSTNAME])], SETTINGS);
    const { metadata, spec } = deployment("web", CONTAINERS);
    const job = creating({ apiVersion: "batch/v1", kind: "Job", metadata, spec });
    const owned = { ...metadata, ownerReferences: [{ kind: "Deployment", controller: true }] };
    const copy = creating({ apiVersion: "apps/v1", kind: "ReplicaSet", metadata: owned, spec });
    const found = [job, { ...job, operation: "UPDATE" }, copy].map(
      (it) => compiled.mutate(it, around(compiled)).result,
    );
    expect(found).toEqual(["pass", "skip", "skip"]);
  });
});

describe("mutateExisting", () => {
  const evaluation = { mutateExisting: { enabled: true } };
  const kind = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps", namespaced: true };

  test("what the conditions leave alone in a review, they leave alone once stored", async () => {
    const matchConditions = [{ name: "c", expression: "object.metadata.name != 'spared'" }];
    const spec = { evaluation, matchConditions, matchConstraints: on("configmaps", { operations: ["CREATE"] }) };
    const compiled = new MutatingPolicy([mutating("p", "", [label("'yes'")], spec)], SETTINGS);
    const stored = configMap("c");
    const { object } = await compiled.mutateStored(stored, kind, around(compiled));
    expect([object.metadata.labels, stored.metadata.labels]).toEqual([{ seen: "yes" }, undefined]);
    expect((await compiled.mutateStored(configMap("spared"), kind, around(compiled))).result).toBe("skip");
  });

  test("an expression names the targets, and the trigger is not changed", async () => {
    const targetMatchConstraints = { expression: "resource.List('v1', 'configmaps', object.metadata.namespace)" };
    const document = mutating("p", "pods", [label("request.object.metadata.name")], {
      evaluation,
      targetMatchConstraints,
    });
    const compiled = new MutatingPolicy([document], SETTINGS);
    const surroundings = around(compiled, [configMap("c"), configMap("d", {}, { namespace: "blog" })]);
    const { targets } = await compiled.trigger(creating(pod()), surroundings);
    expect(targets).toEqual([configMap("c")]);
    const { object } = await compiled.mutateStored(targets[0], kind, surroundings, creating(pod()));
    expect(object.metadata.labels).toEqual({ seen: "web" });
    expect(compiled.targetKinds).toMatchObject({ kinds: [{ kind: "ConfigMap" }], isComplete: true });
    expect(plugin([document], SETTINGS)).not.toHaveProperty("mutate");
  });

  test("a rule for targets can name a subresource", async () => {
    const spec = { evaluation, targetMatchConstraints: on("pods/resize") };
    const compiled = new MutatingPolicy([mutating("p", "configmaps", [HOSTNAME], spec)], SETTINGS);
    const found = await compiled.mutateStored(pod(), { ...kind, kind: "Pod", resource: "pods" }, around(compiled));
    expect(found).toMatchObject({ result: "pass", subresource: "resize" });
  });
});
