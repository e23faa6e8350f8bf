import { describe, expect, test } from "vitest";
import { faultyFields, judge, setting } from "./validators-support.ts";

const bad = { name: "Not A Name" };

test.each(["Authentication", "Console", "FeatureGate", "Image", "OAuth", "Project", "Scheduler"])(
  "only the %s named cluster can be created",
  async (kind) => {
    const other = setting(kind, {}, "other");
    expect(await faultyFields(setting(kind))).toEqual([]);
    expect(await faultyFields(other)).toEqual(["metadata.name"]);
    expect(await faultyFields(other, { oldObject: other })).toEqual([]);
  },
);

test.each([
  ["FeatureGate", { featureSet: "TechPreviewNoUpgrade" }, []],
  ["FeatureGate", { featureSet: "OKD" }, ["spec.featureSet"]],
  ["Project", { projectRequestMessage: "é".repeat(2048), projectRequestTemplate: { name: "" } }, []],
  ["Project", { projectRequestMessage: `${"é".repeat(2048)}!` }, ["spec.projectRequestMessage"]],
  ["Project", { projectRequestTemplate: bad }, ["spec.projectRequestTemplate.name"]],
  ["Scheduler", { policy: { name: "a.b" } }, []],
  ["Scheduler", { policy: bad }, ["spec.policy.name"]],
  ["Authentication", { type: "None", webhookTokenAuthenticator: {} }, []],
  ["Authentication", { type: "OIDC", webhookTokenAuthenticator: {} }, ["spec.webhookTokenAuthenticator"]],
  [
    "Authentication",
    { oauthMetadata: bad, webhookTokenAuthenticator: { kubeConfig: bad } },
    ["spec.oauthMetadata.name", "spec.webhookTokenAuthenticator.kubeConfig.name"],
  ],
])("%s, case %#, on create and update", async (kind, spec, fields) => {
  expect(await faultyFields(setting(kind, spec))).toEqual(fields);
  expect(await faultyFields(setting(kind, spec), { oldObject: setting(kind) })).toEqual(fields);
});

test("the OKD feature set may stay", async () => {
  const okd = setting("FeatureGate", { featureSet: "OKD" });
  expect(await faultyFields(okd, { oldObject: okd })).toEqual([]);
});

test("a status update is judged by its status alone", async () => {
  const oldObject = setting("Authentication", { oauthMetadata: bad });
  const update = (status) => faultyFields({ ...oldObject, status }, { oldObject, subResource: "status" });
  expect(await update({})).toEqual([]);
  expect(await update({ integratedOAuthMetadata: bad })).toEqual(["status.integratedOAuthMetadata.name"]);
});

test("a field of the wrong type is named", async () => {
  expect(await judge.validate({ object: setting("Scheduler", { policy: { name: 1 } }) })).toMatchObject({
    code: 422,
    message: expect.stringContaining("spec.policy.name must be a string"),
  });
});

test("an invalid object that is being deleted can lose its finalizers, and nothing else can change", async () => {
  const ending = (finalizers, policy = bad) => ({
    ...setting("Scheduler", { policy }),
    metadata: { name: "cluster", deletionTimestamp: "2025-01-01T00:00:00Z", finalizers },
  });
  const oldObject = ending(["a.io/b"]);
  expect(await faultyFields(ending([]), { oldObject })).toEqual([]);
  expect(await faultyFields(oldObject, { oldObject })).toEqual(["spec.policy.name"]);
  expect(await faultyFields(ending([], { name: "Worse" }), { oldObject })).toEqual(["spec.policy.name"]);
});

describe("deleting", () => {
  test.each([
    ["Ingress", "cluster", 403],
    ["Ingress", "version", undefined],
    ["ClusterVersion", "version", 403],
    ["ClusterVersion", "cluster", undefined],
    ["ClusterOperator", "cluster", undefined],
  ])("the %s named %s, alone or in a collection", async (kind, name, code) => {
    const oldObject = setting(kind, {}, name);
    expect((await judge.validate({ oldObject })).code).toBe(code);
    expect((await judge.validate({ oldObject, name: undefined })).code).toBe(code);
  });

  test("is free in other groups", async () => {
    const oldObject = { ...setting("Console"), apiVersion: "operator.openshift.io/v1" };
    expect((await judge.validate({ oldObject })).allowed).toBe(true);
  });
});
