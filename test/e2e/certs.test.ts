import { X509Certificate } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { issueAuthority, issueLeaf } from "../../src/certs/issue.ts";
import { encodeMaterial } from "../../src/certs/material.ts";
import { certificateSecretPermissions, shareCertificateSecret } from "../../src/certs/secret.ts";
import { DEFAULT_CERTIFICATE_SETTINGS as defaults } from "../../src/plan/config/certificates.ts";
import { REGISTRAR_PERMISSIONS } from "../../src/registration/configurations.ts";
import { createRegistrar } from "../../src/registration/reconciler.ts";
import { registrationTrusts } from "../../src/registration/trust.ts";
import { clientWith, counting, hook, log, startWebhook, testController, wanted } from "../certs/support.ts";
import { startCluster } from "../support/cluster.ts";

const SECRETS = "/api/v1/namespaces/default/secrets";
let cluster, client;

beforeAll(async () => {
  cluster = await startCluster();
  const names = ["together", "repaired", "expired", "later", "untrusted", "rotating", "expired-ca", "immutable"];
  const rules = [...REGISTRAR_PERMISSIONS, ...names.flatMap((name) => certificateSecretPermissions(name))];
  client = await clientWith(cluster, "certs", rules);
});
afterAll(() => Promise.all([client?.close(), cluster?.stop()]));

async function replica(name, more = {}) {
  const [seen, counted, { signal }] = [[], counting(client), testController()];
  const onChange = (certificate) => seen.push(certificate);
  const base = { namespace: "default", hosts: [], settings: defaults, isTrusted: async () => true, log };
  await shareCertificateSecret({ ...base, client: counted, name, onChange, signal, ...more });
  return { seen, counted };
}

const dataOf = async (name) => (await cluster.request("GET", `${SECRETS}/${name}`)).body.data;
const issuerOf = ({ cert }) => new X509Certificate(cert).issuer;

async function seed(name, settings, more) {
  const authority = await issueAuthority(settings);
  const leaf = await issueLeaf(authority, ["localhost"], settings);
  const stringData = { ...encodeMaterial({ roots: [authority.certificate], authority, leaf }), ...more };
  await cluster.request("POST", SECRETS, { metadata: { name }, stringData });
  return stringData;
}

test("replicas that start together end with one CA", async () => {
  const replicas = await Promise.all([1, 2, 3, 4].map(() => replica("together")));
  for (const { seen } of replicas) expect(seen).toEqual(replicas[0].seen);
  expect(replicas[0].seen[0].caBundle.match(/BEGIN/g)).toHaveLength(1);
});

test("an empty Secret is filled, and a damaged or deleted one gets the same CA back", async () => {
  await cluster.request("POST", SECRETS, { metadata: { name: "repaired" } });
  const { seen } = await replica("repaired");
  const data = await dataOf("repaired");
  await cluster.request("PATCH", `${SECRETS}/repaired`, { stringData: { "ca.crt": "x", "tls.key": "y" } });
  await expect.poll(() => dataOf("repaired")).toEqual(data);
  await cluster.request("DELETE", `${SECRETS}/repaired`);
  await expect.poll(() => dataOf("repaired")).toEqual(data);
  expect(seen).toHaveLength(1);
});

test("a start on an expired leaf renews it under the same CA", async () => {
  const stored = await seed("expired", { ...defaults, leafLifetimeSeconds: -10 });
  const { seen } = await replica("expired");
  expect(seen[0].notAfter.getTime()).toBeGreaterThan(Date.now());
  expect(seen[0].caBundle).toBe(stored["ca.crt"]);
});

test("a Secret of a later version is served and not written", async () => {
  const stored = await seed("later", defaults, { version: "2" });
  const { seen, counted } = await replica("later", { hosts: ["missing.example"] });
  expect([seen[0].cert, counted.writes]).toEqual([stored["tls.crt"], 0]);
});

test("a new CA signs nothing until it is trusted", async () => {
  let [trusted, asked] = [false, 0];
  const settings = { ...defaults, propagationSeconds: 0 };
  const authority = await issueAuthority(settings);
  const leaf = await issueLeaf(authority, ["localhost", "127.0.0.1"], settings);
  const stringData = encodeMaterial({ roots: [authority.certificate], leaf });
  await cluster.request("POST", SECRETS, { metadata: { name: "untrusted" }, stringData });
  const { seen } = await replica("untrusted", { settings, isTrusted: async () => (asked++, trusted) });
  await expect.poll(() => asked).toBeGreaterThan(1);
  expect(seen.map(issuerOf)).toEqual([authority.certificate.subject]);
  trusted = true;
  await expect.poll(() => issuerOf(seen.at(-1))).not.toBe(authority.certificate.subject);
  expect(seen.at(-1).caBundle).toContain(authority.certificate.toString());
});

test("no write fails across renewals of the leaf and the CA", async () => {
  const webhook = await startWebhook();
  const target = { url: `https://127.0.0.1:${webhook.port}` };
  const registrar = createRegistrar({ client, target, ownNamespace: undefined, log });
  const served = [];
  function onChange(certificate) {
    served.push(certificate);
    webhook.serve(certificate);
    registrar.update(wanted([hook(["configmaps"])], certificate.caBundle));
  }
  const settings = { ...defaults, leafLifetimeSeconds: 14, caLifetimeSeconds: 24, propagationSeconds: 3 };
  const shared = { settings, isTrusted: (root) => registrationTrusts(client, root) };
  await Promise.all([replica("rotating", { ...shared, onChange }), replica("rotating", shared)]);
  void registrar.run(testController().signal);
  const write = () =>
    cluster.request("POST", "/api/v1/namespaces/default/configmaps?dryRun=All", { metadata: { name: "probe" } });
  const failures = [];
  let callsAtSwitch = Infinity;
  await expect
    .poll(async () => {
      const { status, body } = await write();
      if (status !== 201) failures.push(body.message);
      if (issuerOf(served.at(-1)) !== issuerOf(served[0])) callsAtSwitch = Math.min(callsAtSwitch, webhook.calls);
      return webhook.calls > callsAtSwitch + 5;
    })
    .toBe(true);
  expect(failures).toEqual([]);
});

test("a start on an expired CA replaces it", async () => {
  const stored = await seed("expired-ca", { ...defaults, caLifetimeSeconds: -10 });
  const { seen } = await replica("expired-ca");
  expect(seen[0].caBundle).not.toContain(stored["ca.crt"]);
  expect(new X509Certificate(seen[0].cert).verify(new X509Certificate(seen[0].caBundle).publicKey)).toBe(true);
  expect(atob((await dataOf("expired-ca"))["tls.crt"])).toBe(seen[0].cert);
});

test("a replica renews its own leaf while the Secret cannot be written", async () => {
  await seed("immutable", { ...defaults, leafLifetimeSeconds: 2 });
  await cluster.request("PATCH", `${SECRETS}/immutable`, { immutable: true });
  const { seen } = await replica("immutable", { settings: { ...defaults, leafLifetimeSeconds: 2 } });
  await expect.poll(() => seen.length).toBeGreaterThan(1);
  expect(seen.at(-1).caBundle).toBe(seen[0].caBundle);
});
