import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import forge from "node-forge";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../src/cluster/client.ts";
import { connect } from "../../src/cluster/connect.ts";
import { inClusterConnection } from "../../src/cluster/in-cluster.ts";
import { folder, log, writeKubeconfig } from "../cluster/fixtures.ts";
import { startCluster } from "../support/cluster.ts";

function selfSigned(user) {
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    type: "pkcs1",
    format: "pem",
  }) as string;
  const signer = forge.pki.privateKeyFromPem(key);
  const cert = forge.pki.createCertificate();
  cert.serialNumber = "01";
  cert.publicKey = forge.pki.setRsaPublicKey(signer.n, signer.e);
  cert.validity.notAfter = new Date(Date.now() + 86_400_000);
  cert.setSubject([{ name: "commonName", value: user }]);
  cert.setIssuer(cert.subject.attributes);
  cert.sign(signer, forge.md.sha256.create());
  return { cert: forge.pki.certificateToPem(cert), key };
}

const ada = selfSigned("ada");
let cluster, dir;

beforeAll(async () => {
  dir = mkdtempSync(join(tmpdir(), "sluice-client-ca-"));
  writeFileSync(join(dir, "ca.crt"), ada.cert);
  cluster = await startCluster({ args: [`--client-ca-file=${join(dir, "ca.crt")}`] });
});
afterAll(() => (rmSync(dir, { recursive: true }), cluster?.stop()));

async function signIn(user, files = {}, settings = {}) {
  const kubeconfig = writeKubeconfig({ server: cluster.url, "certificate-authority": "ca", ...settings }, user, {
    ca: cluster.ca,
    ...files,
  });
  const client = await connect({ kubeconfig, log });
  onTestFinished(() => client.close());
  return { client, path: (name) => join(kubeconfig, "..", name) };
}

const whoAmI = async (client) =>
  (await client.call("POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", { body: {} })).status.userInfo;

test("a client certificate, and a new one after a 401", async () => {
  const { client, path } = await signIn({ "client-certificate": "cert", "client-key": "key" }, selfSigned("stranger"));
  await expect(whoAmI(client)).rejects.toMatchObject({ code: 401 });
  for (const [name, pem] of Object.entries(ada)) writeFileSync(path(name), pem);
  expect((await whoAmI(client)).username).toBe("ada");
});

test("a pod's service account, whose token rotates", async () => {
  const mount = folder({ "ca.crt": cluster.ca, namespace: "shop", token: "expired" });
  const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(cluster.url).port };
  const client = await createClient((await inClusterConnection(env, mount))!, log);
  onTestFinished(() => client.close());
  await expect(whoAmI(client)).rejects.toMatchObject({ code: 401 });
  writeFileSync(join(mount, "token"), await cluster.tokenFor("default", "pod"));
  expect([client.namespace, (await whoAmI(client)).username]).toEqual(["shop", "system:serviceaccount:default:pod"]);
  expect((await inClusterConnection({ ...env, KUBERNETES_SERVICE_HOST: "::1" }, mount))!.server.hostname).toBe("[::1]");
});

test("an exec plugin runs again after a 401, once for all calls", async () => {
  const apiVersion = "client.authentication.k8s.io/v1";
  const output = (token) => JSON.stringify({ apiVersion, kind: "ExecCredential", status: { token } });
  const files = { login: '#!/bin/sh\necho "$WORD" >> "$0.runs"\ncat "$0.json"', "login.json": output("revoked") };
  const { client, path } = await signIn(
    { exec: { apiVersion, command: "./login", env: [{ name: "WORD", value: "ran" }] } },
    files,
  );
  writeFileSync(path("login.json"), output(cluster.token));
  expect(await Promise.all([whoAmI(client), whoAmI(client)])).toMatchObject([
    { username: "admin" },
    { username: "admin" },
  ]);
  expect(readFileSync(path("login.runs"), "utf8")).toBe("ran\nran\n");
});

test("a token file, with impersonation", async () => {
  const user = { tokenFile: "token", as: "zoë", "as-groups": ["a", "b"], "as-user-extra": { "x.io/team": ["red"] } };
  const { client } = await signIn(user, { token: `${cluster.token}\r\n` });
  expect(await whoAmI(client)).toEqual({
    username: "zoë",
    groups: ["a", "b", "system:authenticated"],
    extra: { "x.io/team": ["red"] },
  });
});

test("the server's certificate is checked against the CA and tls-server-name", async () => {
  const call = async (settings) => whoAmI((await signIn({ token: cluster.token }, {}, settings)).client);
  expect((await call({ "tls-server-name": "kubernetes.default" })).username).toBe("admin");
  await expect(call({ "tls-server-name": "other.test" })).rejects.toThrow("other.test");
  await expect(call({ "certificate-authority": "" })).rejects.toThrow("certificate");
});

test("proxy-url, with every group that is impersonated", async () => {
  const tunnels: unknown[] = [];
  const proxy = createServer().on("connect", ({ url }, socket) => {
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, net.connect(Number(new URL(cluster.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const settings = { "proxy-url": `http://127.0.0.1:${(proxy.address() as net.AddressInfo).port}` };
  const { client } = await signIn({ token: cluster.token, as: "ada", "as-groups": ["a", "b"] }, {}, settings);
  expect([(await whoAmI(client)).groups, tunnels]).toEqual([
    ["a", "b", "system:authenticated"],
    [new URL(cluster.url).host],
  ]);
});

test("a SOCKS5 proxy", async () => {
  const ports: number[] = [];
  const proxy = net.createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.of(5, 0));
    const [request] = await once(socket, "data");
    ports.push(request.readUInt16BE(request.length - 2));
    socket.write(Buffer.of(5, 0, 0, 1, 127, 0, 0, 1, 0, 0));
    pipeline(socket, net.connect(Number(new URL(cluster.url).port), "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const settings = { "proxy-url": `socks5://127.0.0.1:${(proxy.address() as net.AddressInfo).port}` };
  const { client } = await signIn({ token: cluster.token }, {}, settings);
  expect([(await whoAmI(client)).username, ports]).toEqual(["admin", [Number(new URL(cluster.url).port)]]);
});
