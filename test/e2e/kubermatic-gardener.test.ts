import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { leasePermissions } from "../../src/cluster/lease.ts";
import { TRUST_PERMISSIONS } from "../../src/registration/configurations.ts";
import { KUBERMATIC_PERMISSIONS } from "../../src/registration/kubermatic.ts";
import { createRegistrar } from "../../src/registration/reconciler.ts";
import { registrationTrusts } from "../../src/registration/trust.ts";
import { issueAuthority } from "../../src/certs/issue.ts";
import { DEFAULT_CERTIFICATE_SETTINGS } from "../../src/plan/config/certificates.ts";
import { clientWith, counting, log, testController, wanted } from "../certs/support.ts";
import { plant, project } from "../plugins/gardener/objects.ts";
import { machineDeployment, osConfig, osProfile, PROFILE_ANNOTATION } from "../plugins/kubermatic/objects.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";

const pluralOf = ({ kind }) => `${kind.toLowerCase()}s`;

function crdOf(object) {
  const [[group, name], plural] = [object.apiVersion.split("/"), pluralOf(object)];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}`, annotations: { "api-approved.kubernetes.io": "unapproved, for tests" } },
    spec: {
      group,
      names: { kind: object.kind, plural },
      scope: object.metadata.namespace ? "Namespaced" : "Cluster",
      versions: [{ name, served: true, storage: true, schema }],
    },
  };
}

let cluster;

function collectionOf(object) {
  const within = object.metadata.namespace ? `/namespaces/${object.metadata.namespace}` : "";
  return `/apis/${object.apiVersion}${within}/${pluralOf(object)}`;
}
const create = (object, query = "") => cluster.request("POST", collectionOf(object) + query, object);
const patch = (object, changes) => cluster.request("PATCH", `${collectionOf(object)}/${object.metadata.name}`, changes);

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply([project("a"), plant("a", "a"), machineDeployment({}), osProfile({}), osConfig({})].map(crdOf));
});
afterAll(() => cluster?.stop());

describe("the rules", () => {
  let gateway;

  beforeAll(async () => {
    const config = { profiles: ["kubermatic-osm", "gardener"], lease: { name: "rules" } };
    gateway = await startGateway({ kubeconfig: cluster.kubeconfig, register: true, config });
    const probes = [plant("probe", "default"), machineDeployment({})];
    for (const probe of probes)
      await vi.waitUntil(async () => (await create(probe, "?dryRun=All")).status === 500, 60_000);
  });
  afterAll(() => gateway?.stop());

  test("a Plant outside a project is refused", async () => {
    const { status, body } = await create(plant("rose", "default"));
    expect([status, body.message]).toEqual([
      500,
      expect.stringContaining("the namespace default belongs to no Project"),
    ]);
  });

  test("a Plant passes right after its Project, and at once holds its Secret", async () => {
    const names = Array.from({ length: 10 }, (_, at) => `p${at}`);
    await cluster.apply(names.map((name) => namespace(`garden-${name}`)));
    for (const name of names) {
      await create(project(name));
      const first = await create(plant("rose", `garden-${name}`, "kubeconfig"));
      const second = await create(plant("fern", `garden-${name}`, "kubeconfig"));
      expect([first.status, second.status]).toEqual([201, 403]);
      expect(first.body.metadata.annotations).toEqual({ "gardener.cloud/created-by": expect.stringMatching(/./) });
    }
  });

  test("of Plants created at once, one gets the Secret", async () => {
    await cluster.apply([namespace("garden-busy"), project("busy")]);
    const answers = await Promise.all(["a", "b", "c", "d"].map((name) => create(plant(name, "garden-busy", "one"))));
    expect(answers.filter(({ status }) => status === 201)).toHaveLength(1);
  });

  test("a MachineDeployment gets its profile, and profiles and configs keep their specs", async () => {
    const { body } = await create(machineDeployment({ operatingSystem: "ubuntu" }));
    expect(body.metadata.annotations).toEqual({ [PROFILE_ANNOTATION]: "osp-ubuntu" });
    const [profile, config] = [osProfile({ version: "v1" }), osConfig({})];
    const answers = [
      await create(profile),
      await patch(profile, { spec: { osVersion: "2" } }),
      await patch(profile, { spec: { osVersion: "2", version: "v2" } }),
      await create(config),
      await patch(config, { spec: { osVersion: "2" } }),
      await patch(config, { metadata: { labels: { a: "b" } } }),
    ];
    expect(answers.map(({ status }) => status)).toEqual([201, 403, 200, 201, 403, 200]);
  });
});

// These webhooks name a host that only a seed cluster has, so nothing that they match is written from here on.
describe("Kubermatic's objects", () => {
  const kubermatic = { namespace: "cluster-abc" };
  const HOST = "operating-system-manager-webhook.cluster-abc.svc.cluster.local";
  const [MUTATING, VALIDATING] = ["mutating", "validating"].map(
    (phase) =>
      `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations/operating-system-manager.kubermatic.io`,
  );
  const [ROLE, BINDING] = ["clusterroles", "clusterrolebindings"].map(
    (resource) => `/apis/rbac.authorization.k8s.io/v1/${resource}/kubermatic:operating-system-manager-webhook`,
  );
  const PATHS = [MUTATING, VALIDATING, ROLE, BINDING];
  const read = async (path) => (await cluster.request("GET", path)).body;
  const contents = async () =>
    (await Promise.all(PATHS.map(read))).map((object) => ({ ...object, metadata: undefined }));
  const edit = async (path, ...operations) =>
    expect(
      (await cluster.request("PATCH", path, operations, { contentType: "application/json-patch+json" })).status,
    ).toBe(200);
  let gateway, client, settled;

  beforeAll(async () => {
    client = await clientWith(cluster, "osm", [
      ...KUBERMATIC_PERMISSIONS,
      ...TRUST_PERMISSIONS,
      ...leasePermissions("sluice"),
    ]);
    const kubeconfig = cluster.kubeconfigFor(await cluster.tokenFor("default", "osm"));
    gateway = await startGateway({
      kubeconfig,
      config: { profiles: ["kubermatic-osm"], registration: { kubermatic } },
    });
    await vi.waitUntil(async () => (await contents()).every(({ kind }) => kind !== "Status"), 60_000);
    settled = await contents();
  });
  afterAll(() => Promise.all([gateway?.stop(), client?.close()]));

  test("point at paths that Sluice serves, under a certificate for their host", async () => {
    const webhooks = settled.flatMap((object) => object.webhooks ?? []);
    const calls = Object.entries({
      "/mutate-v1alpha1-machinedeployment": { object: machineDeployment({}) },
      "/operatingsystemprofile": { object: osProfile({ osVersion: "2" }), oldObject: osProfile({}) },
      "/operatingsystemconfig": { object: osConfig({ osVersion: "2" }), oldObject: osConfig({}) },
    });
    expect(webhooks).toHaveLength(calls.length);
    for (const [at, [path, input]] of calls.entries()) {
      expect(webhooks[at]).toMatchObject({
        clientConfig: { url: `https://${HOST}.${path}` },
        rules: [{ resources: [pluralOf(input.object)], operations: ["CREATE", "UPDATE"] }],
        failurePolicy: "Fail",
      });
      const tls = { servername: HOST, ca: atob(webhooks[at].clientConfig.caBundle) };
      const { body } = await gateway.post(path, JSON.stringify(admissionReview(admissionRequest(input))), tls);
      expect(body.response.allowed).toBe(false);
    }
  });

  test("let the webhook's user read profiles, and no more", async () => {
    const list = async (object) =>
      (await cluster.request("GET", collectionOf(object), undefined, { as: "operating-system-manager-webhook" }))
        .status;
    await expect.poll(() => list(osProfile({}))).toBe(200);
    expect(await list(osConfig({}))).toBe(403);
  });

  test("see no write on a second pass", async () => {
    const [counted, controller] = [counting(client), testController()];
    const registrar = createRegistrar({ client: counted, target: undefined, kubermatic, ownNamespace: undefined, log });
    registrar.update(wanted([], atob(settled[0].webhooks[0].clientConfig.caBundle)));
    const running = registrar.run(controller.signal);
    await expect.poll(() => counted.reads).toBeGreaterThanOrEqual(2 * PATHS.length);
    controller.abort();
    await running;
    expect(counted.writes).toBe(0);
  });

  test("hold up a new CA until they trust it", async () => {
    for (const phase of ["mutating", "validating"]) {
      await cluster.request("DELETE", `/apis/admissionregistration.k8s.io/v1/${phase}webhookconfigurations/sluice`);
    }
    const successor = (await issueAuthority(DEFAULT_CERTIFICATE_SETTINGS)).certificate.toString();
    expect(await registrationTrusts(client, gateway.ca().toString(), kubermatic)).toBe(true);
    expect(await registrationTrusts(client, successor, kubermatic)).toBe(false);
  });

  test("return when edited", async () => {
    await edit(MUTATING, { op: "replace", path: "/webhooks/0/failurePolicy", value: "Ignore" });
    await edit(VALIDATING, { op: "remove", path: "/webhooks/0" });
    await edit(ROLE, { op: "add", path: "/rules/0/verbs/-", value: "delete" });
    await edit(BINDING, { op: "replace", path: "/subjects/0/name", value: "somebody" });
    await expect.poll(contents).toEqual(settled);
  });

  test("return when deleted", async () => {
    for (const path of PATHS) expect((await cluster.request("DELETE", path)).status).toBe(200);
    await expect.poll(contents).toEqual(settled);
  });

  test("include the binding, even where one of its name grants another role", async () => {
    const { metadata, ...binding } = await read(BINDING);
    const other = { ...binding, metadata: { name: metadata.name }, roleRef: { ...binding.roleRef, name: "view" } };
    await vi.waitUntil(async () => {
      await cluster.request("DELETE", BINDING);
      return (await create(other)).status === 201;
    }, 60_000);
    await expect.poll(contents).toEqual(settled);
  });

  test("keep the tuning of a lone mutating webhook", async () => {
    await edit(
      MUTATING,
      { op: "replace", path: "/webhooks/0/timeoutSeconds", value: 5 },
      { op: "replace", path: "/webhooks/0/rules/0/scope", value: "Namespaced" },
      { op: "replace", path: "/webhooks/0/failurePolicy", value: "Ignore" },
    );
    const tuned = { failurePolicy: "Fail", timeoutSeconds: 5, rules: [{ scope: "Namespaced" }] };
    await expect.poll(() => read(MUTATING)).toMatchObject({ webhooks: [tuned] });
  });
});
