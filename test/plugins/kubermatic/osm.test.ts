import { describe, expect, test } from "vitest";
import { createJudge } from "../../support/judge.ts";
import { machineDeployment, osConfig, osProfile, PROFILE_ANNOTATION } from "./objects.ts";

const profiles = ["kubermatic-osm"];
const judge = await createJudge({ profiles });
const refusal = (code, text) => ({ allowed: false, code, message: expect.stringContaining(text) });

describe("a MachineDeployment", () => {
  const mutate = (...parts) =>
    judge.review("/mutate-v1alpha1-machinedeployment", { object: machineDeployment(...parts) });
  const anexia = (operatingSystemSpec) => ({
    operatingSystem: "flatcar",
    cloudProvider: "anexia",
    operatingSystemSpec,
  });
  const cloudInit = { provisioningUtility: "cloud-init" };

  test.each([
    ...["amzn2", "flatcar", "rhel", "rockylinux", "ubuntu"].map((name) => [{ operatingSystem: name }, `osp-${name}`]),
    [{ OperatingSystem: "rhel", network: { CIDR: "10.0.0.0/8", dns: { servers: null } } }, "osp-rhel"],
    [anexia({ ...cloudInit, disableAutoUpdate: true, other: 1 }), "osp-flatcar-cloud-init"],
    [anexia({ ...cloudInit, disableLocksmithD: "yes" }), "osp-flatcar"],
    [anexia("cloud-init"), "osp-flatcar"],
    [anexia(null), "osp-flatcar"],
    [{ ...anexia(cloudInit), cloudProvider: "aws" }, "osp-flatcar"],
  ])("with %j gets %s", async (value, profile) => {
    const { object } = await mutate(value, { [PROFILE_ANNOTATION]: "", other: "kept" });
    expect(object.metadata.annotations).toEqual({ [PROFILE_ANNOTATION]: profile, other: "kept" });
  });

  test("needs a profile of its own for another system, and keeps it", async () => {
    expect(await mutate({ operatingSystem: "plan9" })).toMatchObject(refusal(500, "plan9"));
    const { allowed, patch } = await mutate({ operatingSystem: "plan9" }, { [PROFILE_ANNOTATION]: "mine" });
    expect([allowed, patch]).toEqual([true, undefined]);
  });

  test.each([
    [null, "providerSpec.value is required"],
    ["text", "providerSpec.value must be an object"],
    [{ constructor: null }, "constructor"],
    [{ network: { dns: { search: [] } } }, "search"],
    [{ sshPublicKeys: [1] }, "sshPublicKeys[0]"],
  ])("with the value %j is refused, whatever its profile", async (value, text) => {
    expect(await mutate(value, { [PROFILE_ANNOTATION]: "mine" })).toMatchObject(refusal(500, text));
  });

  test("that does not fit its type is a bad request", async () => {
    const object = { ...machineDeployment({}), spec: { replicas: "3" } };
    expect(await judge.mutate({ object })).toMatchObject(refusal(400, "spec.replicas"));
  });
});

const stage = (bootstrapConfig) => ({ bootstrapConfig });
const unit = (fields) => stage({ units: [{ name: "a", ...fields }] });
const file = (fields) => stage({ files: [{ path: "/a", ...fields }] });

test.each([
  [true, {}, { osVersion: "", unknown: 1, provisioningConfig: { files: [], units: null } }],
  [true, file({}), file({ permissions: 0, content: {} })],
  [true, stage({ modules: {} }), stage({ modules: { runcmd: [], yum_repos: {}, yum_repo_dir: "" } })],
  [true, unit({}), unit({ enable: null, dropIns: [] })],
  [false, {}, { osVersion: "2" }],
  [false, {}, stage({ modules: {} })],
  [false, file({}), file({ content: { inline: {} } })],
  [false, unit({}), unit({ mask: false })],
  [false, unit({}), unit({ content: "" })],
  [false, stage({ modules: { runcmd: ["a", "b"] } }), stage({ modules: { runcmd: ["b", "a"] } })],
  [
    false,
    stage({ modules: { rh_subscription: { constructor: "" } } }),
    stage({ modules: { rh_subscription: { b: "" } } }),
  ],
])("the same spec: %s, for %j and %j", async (same, ...specs) => {
  for (const [path, make] of [
    ["/operatingsystemprofile", osProfile],
    ["/operatingsystemconfig", osConfig],
  ]) {
    for (const [before, after] of [specs, specs.toReversed()]) {
      expect((await judge.review(path, { oldObject: make(before), object: make(after) })).code).toBe(
        same ? undefined : 403,
      );
    }
  }
});

test("a cloud provider's free-form spec compares exactly", async () => {
  const [oldObject, object] = [{}, { zone: "" }].map((spec) => osConfig({ cloudProvider: { name: "aws", spec } }));
  expect(await judge.validate({ oldObject, object })).toMatchObject(refusal(403, "spec"));
});

describe("an OperatingSystemProfile", () => {
  test("changes together with its version", async () => {
    const update = (version) =>
      judge.validate({ oldObject: osProfile({ version: "v2" }), object: osProfile({ version, ...file({}) }) });
    expect(await update("v2")).toMatchObject(refusal(403, "spec.version"));
    expect((await update("v1")).allowed).toBe(true);
  });

  test.each(["bootstrapConfig", "provisioningConfig"])("has units in %s only for Flatcar", async (name) => {
    const create = (osName) => judge.validate({ object: osProfile({ osName, [name]: { units: [{ name: "a" }] } }) });
    expect(await create("rhel")).toMatchObject(refusal(403, "rhel"));
    expect((await create("flatcar")).allowed).toBe(true);
  });
});

test.each([
  ["validate", osProfile({ osName: "rhel", ...unit({}) })],
  ["mutate", machineDeployment({ operatingSystem: "plan9" })],
])("%s lets the deletion of an object that breaks the rules finish", async (phase, faulty) => {
  const metadata = { ...faulty.metadata, deletionTimestamp: "2025-01-01T00:00:00Z" };
  const oldObject = { ...faulty, metadata: { ...metadata, finalizers: ["foregroundDeletion"] } };
  expect((await judge[phase]({ oldObject, object: oldObject })).allowed).toBe(false);
  expect((await judge[phase]({ oldObject, object: { ...faulty, metadata } })).allowed).toBe(true);
});

test.each([
  [{ profiles, registration: { kubermatic: { namespace: "Not.One" } } }, "registration.kubermatic.namespace"],
  [{ profiles, registration: { kubermatic: null } }, "registration.kubermatic.namespace"],
  [{ registration: { kubermatic: { namespace: "a" } } }, "needs the profile kubermatic-osm"],
  [
    {
      profiles,
      plugins: [{ name: "operatingsystemmanager.k8c.io/DefaultMachineDeployment", enabled: false }],
      registration: { kubermatic: { namespace: "a" } },
    },
    "needs the profile kubermatic-osm",
  ],
])("the config %j stops the start", async (config, text) => {
  await expect(createJudge(config)).rejects.toThrow(text);
});
