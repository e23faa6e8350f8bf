import { pbkdf2Sync } from "node:crypto";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { admissionFileText } from "../../src/plugins/rancher/provisioning-clusters/admission-file.ts";
import {
  CREATOR,
  grant,
  managed,
  objectOf,
  provisioned,
  RBAC,
  secret,
  setting,
  template,
  TEMPLATE_NAME,
} from "../plugins/rancher/cluster-support.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";

const MANAGEMENT = "management.cattle.io/v3";
const PASSWORDS = "cattle-local-user-passwords";
const CLUSTERS = "/apis/provisioning.cattle.io/v1/namespaces/fleet/clusters";
const SECRETS = "/api/v1/namespaces/fleet/secrets";
const DRY = "?dryRun=All";

let cluster;
let gateway;

function crd(apiVersion, kind, scope = "Cluster") {
  const [[group, name], plural] = [apiVersion.split("/"), `${kind.toLowerCase()}s`];
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return objectOf("apiextensions.k8s.io/v1", "CustomResourceDefinition")(`${plural}.${group}`, {
    spec: { group, scope, names: { kind, plural }, versions: [{ name, served: true, storage: true, schema }] },
  });
}

async function send(method, path, body?, options?) {
  const answer = await cluster.request(method, path, body, options);
  expect(answer.status, answer.body.message).toBeLessThan(300);
  return answer.body;
}

const refusalOf = async (...args) => (await cluster.request(...args)).body.message;

const withTemplate = (name, templateName) =>
  provisioned(name, { spec: { kubernetesVersion: "v1.32.1+rke2r1", rkeConfig: {}, [TEMPLATE_NAME]: templateName } });

async function policyText(name) {
  const { status, body } = await cluster.request("GET", `${SECRETS}/${name}-admission-configuration-psact`);
  return status === 404 ? undefined : atob(body.data["admission-config-psact"]);
}

beforeAll(async () => {
  cluster = await startCluster();
  await cluster.apply([
    ...["Cluster", "Setting", "User", "NodeDriver", "PodSecurityAdmissionConfigurationTemplate"].map((kind) =>
      crd(MANAGEMENT, kind),
    ),
    crd("provisioning.cattle.io/v1", "Cluster", "Namespaced"),
    ...["fleet", PASSWORDS].map((name) => namespace(name)),
    ...["baseline", "restricted"].map((enforce) => template(enforce, { defaults: { enforce } })),
    setting("password-min-length", "10"),
    ...grant("alice", { apiGroups: ["*"], resources: ["*"], verbs: ["create"] }),
  ]);
  const plugins = ["provisioning-clusters", "secrets", "machine-configs", "nodedrivers"].map((name) => ({
    name: `rancher/${name}`,
  }));
  gateway = await startGateway({
    kubeconfig: cluster.kubeconfig,
    register: true,
    workers: 2,
    config: { plugins },
  });
  // Only the mutator refuses an unknown template, and only the validator a bad name.
  await vi.waitUntil(
    async () => (await refusalOf("POST", CLUSTERS + DRY, provisioned("x")))?.includes("metadata.name"),
    60_000,
  );
  await vi.waitUntil(
    async () => (await refusalOf("POST", CLUSTERS, withTemplate("x", "gone")))?.includes("gone"),
    60_000,
  );
});

afterAll(async () => {
  await gateway?.stop();
  await cluster?.stop();
});

test("the template's Secret follows the stored cluster, and never a dry run", async () => {
  await send("POST", CLUSTERS + DRY, withTemplate("web", "baseline"), { as: "alice" });
  expect(await policyText("web")).toBeUndefined();
  const created = await send("POST", CLUSTERS, withTemplate("web", "baseline"), { as: "alice" });
  expect(created.metadata.annotations[CREATOR]).toBe("alice");
  await expect.poll(() => policyText("web")).toContain("enforce: baseline");

  for (const name of ["restricted", null, "baseline"]) {
    const [before, change] = [await policyText("web"), { spec: { [TEMPLATE_NAME]: name } }];
    await send("PATCH", `${CLUSTERS}/web${DRY}`, change);
    expect(await policyText("web")).toBe(before);
    await send("PATCH", `${CLUSTERS}/web`, change);
    await expect.poll(() => policyText("web")).toEqual(name ? expect.stringContaining(`enforce: ${name}`) : undefined);
  }

  await send("DELETE", `${CLUSTERS}/web${DRY}`);
  expect(await policyText("web")).toBeDefined();
  await send("DELETE", `${CLUSTERS}/web`);
  await expect.poll(() => policyText("web")).toBeUndefined();
});

test("a cluster that is refused after its mutation leaves no Secret", async () => {
  expect(await refusalOf("POST", CLUSTERS, withTemplate("c-54321", "baseline"))).toContain("metadata.name");
  await send("POST", CLUSTERS, withTemplate("later", "baseline"));
  await expect.poll(() => policyText("later")).toBeDefined();
  expect(await policyText("c-54321")).toBeUndefined();
});

test("deleting a Secret reduces the Role that it granted", async () => {
  const { metadata } = await send("POST", SECRETS, secret("key"));
  const ownerReferences = [{ apiVersion: "v1", kind: "Secret", name: "key", uid: metadata.uid }];
  await cluster.apply([
    objectOf(
      RBAC,
      "Role",
      "fleet",
    )("key", { rules: [{ apiGroups: [""], resources: ["secrets"], resourceNames: ["key"], verbs: ["*"] }] }),
    objectOf(
      RBAC,
      "RoleBinding",
      "fleet",
    )("key", {
      metadata: { ownerReferences },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "key" },
    }),
  ]);
  const orphan = { oldObject: secret("key"), options: { propagationPolicy: "Orphan" } };
  await vi.waitUntil(async () => !(await gateway.review("/validate", orphan)).allowed, 30_000);
  expect(await refusalOf("DELETE", `${SECRETS}/key${DRY}&propagationPolicy=Orphan`)).toContain("orphaned");

  const verbs = async () => (await send("GET", `/apis/${RBAC}/namespaces/fleet/roles/key`)).rules[0].verbs;
  await send("DELETE", `${SECRETS}/key${DRY}`);
  expect(await verbs()).toEqual(["*"]);
  await send("DELETE", `${SECRETS}/key`);
  await expect.poll(verbs).toEqual(["delete"]);
});

test("a password for a User made just before is stored hashed, and is in no log", async () => {
  const path = `/api/v1/namespaces/${PASSWORDS}/secrets`;
  const password = (text) => ({ metadata: { name: "u-1" }, stringData: { password: text } });
  await send("POST", `/apis/${MANAGEMENT}/users`, managed("User")("u-1", { username: "kim" }));
  expect(await refusalOf("POST", path + DRY, password("brief"))).toContain("at least 10");
  await send("POST", path + DRY, password("a lengthy phrase"));
  await send("POST", path, password("a lengthy phrase"));
  const { data } = await send("GET", `${path}/u-1`);
  expect(data.password).toBe(
    pbkdf2Sync("a lengthy phrase", Buffer.from(data.salt, "base64"), 210_000, 32, "sha3-512").toString("base64"),
  );
  for (const text of ["a lengthy phrase", btoa("a lengthy phrase"), data.password])
    expect(gateway.logs()).not.toContain(text);
});

test("a driver's kinds are picked up when they appear", async () => {
  const driver = `/apis/${MANAGEMENT}/nodedrivers/newcloud`;
  await cluster.apply(managed("NodeDriver")("newcloud", { spec: { displayName: "newcloud", active: true } }));
  await send("DELETE", driver + DRY);

  const [configs, machines] = ["rke-machine-config.cattle.io/v1", "rke-machine.cattle.io/v1"];
  await cluster.apply([
    crd(configs, "NewcloudConfig", "Namespaced"),
    crd(machines, "NewcloudMachine", "Namespaced"),
    objectOf(machines, "NewcloudMachine", "fleet")("worker"),
  ]);
  expect(await refusalOf("DELETE", driver)).toContain("fleet/worker");

  const path = `/apis/${configs}/namespaces/fleet/newcloudconfigs`;
  const config = await send("POST", path, objectOf(configs, "NewcloudConfig", "fleet")("small"), { as: "alice" });
  expect(config.metadata.annotations[CREATOR]).toBe("alice");
  expect(await refusalOf("PATCH", `${path}/small`, { metadata: { annotations: { [CREATOR]: "bo" } } })).toContain(
    "immutable",
  );
});

test("the admission file is spelled as by kubectl, which has rancher-webhook's YAML library", async () => {
  const pieces = [
    ...Array.from("01789abexoyYnN_.,:-+#?*'\"\\~@ é😀\t\u00A0"),
    "a\uFEFF",
    "0x",
    "0b",
    "true",
    "null",
    ".inf",
    "<<",
    "---",
    "2026-02-",
    "28",
    "T1:2:3Z",
    " 1:2:3",
    "e999",
    "ffffffffffffffff",
  ];
  const joined = (parts, maxLength) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength, size: "max" }).map((it) => it.join(""));
  const phrases = ["OU=Platform Team,", " ", " x", "it's", ": ", "é", "\t"].map((_, at, all) =>
    joined(all.slice(0, at + 1), 40),
  );
  const usernames = [
    ...fc.sample(joined(pieces, 4), { seed: 1, numRuns: 8000 }),
    ...fc.sample(fc.oneof(...phrases), { seed: 1, numRuns: 1000 }),
  ];
  const policy = { apiVersion: "a/v1", kind: "Policy", defaults: {}, exemptions: { usernames } };
  const input = JSON.stringify({
    apiVersion: "a/v1",
    kind: "File",
    metadata: { name: "a" },
    plugins: [{ name: "PodSecurity", path: "", configuration: policy }],
  });
  const { stdout } = await cluster.kubectl(["label", "--local", "-f=-", "-o=yaml", "a=b"], { input });
  const pluginLines = (text) => text.slice(text.indexOf("plugins:")).split("\n");
  expect(pluginLines(admissionFileText(policy))).toEqual(pluginLines(stdout));
});
