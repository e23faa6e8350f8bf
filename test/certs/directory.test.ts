import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { watchCertificateDirectory } from "../../src/certs/directory.ts";
import { issueAuthority, issueLeaf } from "../../src/certs/issue.ts";
import { DEFAULT_CERTIFICATE_SETTINGS as defaults } from "../../src/plan/config/certificates.ts";
import { keyToPem } from "../../src/base/x509.ts";
import { startWebhook, testController } from "./support.ts";

const quick = { ...defaults, leafLifetimeSeconds: 1 };

function write(directory, files) {
  fs.mkdirSync(directory, { recursive: true });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(directory, name), text);
  return directory;
}

function folder(files = {}) {
  const directory = fs.mkdtempSync(join(tmpdir(), "sluice-certs-"));
  onTestFinished(() => fs.rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return write(directory, files);
}

async function watch(directory, settings = defaults, hosts = []) {
  const [seen, warnings, controller] = [[], [], testController()];
  const log = { info() {}, warn: ({ cause }) => warnings.push(cause) };
  const onChange = (certificate) => seen.push(certificate);
  await watchCertificateDirectory({ directory, hosts, settings, onChange, log, signal: controller.signal });
  return { seen, warnings, stop: () => controller.abort() };
}

async function foreignFiles(settings = defaults) {
  const authority = await issueAuthority(defaults);
  const { certificate, key } = await issueLeaf(authority, ["localhost"], settings);
  return { "ca.crt": authority.certificate.toString(), "tls.key": keyToPem(key), "tls.crt": certificate.toString() };
}

test.each(["ecdsa", "rsa"])("a missing folder is filled with an %s pair that TLS accepts", async (keyType) => {
  const { seen } = await watch(join(folder(), "new"), { ...defaults, keyType }, ["sluice.ops.svc", "[::1]"]);
  const webhook = await startWebhook();
  webhook.serve(seen[0]);
  for (const servername of [undefined, "localhost", "sluice.ops.svc"]) {
    const socket = connect({ host: "127.0.0.1", port: webhook.port, servername, ca: seen[0].caBundle });
    await once(socket, "secureConnect");
    socket.destroy();
  }
  expect(new X509Certificate(seen[0].cert).checkIP("::1")).toBe("::1");
});

test("serials are positive and minimal", async () => {
  for (let round = 0; round < 100; round++) {
    expect((await issueAuthority(defaults)).certificate.serialNumber).toMatch(/^[4-7][0-9A-F]{31}$/);
  }
});

test("processes that share a folder share a CA, and a new host is added under it", async () => {
  const directory = folder();
  const [first, second] = await Promise.all([watch(directory), watch(directory)]);
  expect(second.seen[0]).toEqual(first.seen[0]);
  const { seen } = await watch(directory, defaults, ["new.example"]);
  expect(new X509Certificate(seen[0].cert).checkHost("new.example")).toBe("new.example");
  expect(seen[0].caBundle).toBe(first.seen[0].caBundle);
});

test("its own folder gets new leaves and a new CA", async () => {
  const { seen } = await watch(folder(), { ...quick, caLifetimeSeconds: 4 });
  await expect.poll(() => seen.at(-1).caBundle.includes(seen[0].caBundle)).toBe(false);
  expect(new Set(seen.map(({ cert }) => cert)).size).toBeGreaterThan(1);
});

test("files copied over its own are served and never written", async () => {
  const directory = folder();
  (await watch(directory)).stop();
  const files = await foreignFiles();
  const { seen } = await watch(write(directory, files), quick, ["missing.example"]);
  expect(seen[0].cert).toBe(files["tls.crt"]);
  expect(fs.readFileSync(join(directory, "tls.key"), "utf8")).toBe(files["tls.key"]);
});

test("repeated symlink swaps reload", async () => {
  const directory = folder();
  async function swap(version) {
    const files = await foreignFiles();
    fs.symlinkSync(write(join(directory, version), files), join(directory, "..new"));
    fs.renameSync(join(directory, "..new"), join(directory, "..data"));
    return files;
  }
  for (const name of Object.keys(await swap("a"))) fs.symlinkSync(join("..data", name), join(directory, name));
  const { seen } = await watch(directory, quick);
  for (const version of ["b", "c", "d"]) {
    const files = await swap(version);
    await expect.poll(() => seen.at(-1).cert).toBe(files["tls.crt"]);
  }
});

test("the last good pair stays through deletion and half-written files", async () => {
  const [old, files] = [await foreignFiles(), await foreignFiles()];
  const directory = folder(old);
  const { seen, warnings } = await watch(directory, quick);
  const warned = (cause) => expect.poll(() => warnings.at(-1)).toContain(cause);
  for (const name of Object.keys(old)) fs.rmSync(join(directory, name));
  await warned("tls.crt is missing");
  write(directory, { ...old, "tls.crt": files["tls.crt"].slice(0, 200) });
  await warned("cut short");
  write(directory, { "tls.crt": files["tls.crt"] });
  await warned("tls.key is not the key");
  expect(seen).toHaveLength(1);
  write(directory, files);
  await expect.poll(() => seen.at(-1).caBundle).toBe(files["ca.crt"]);
});

test("a byte-order mark, comments and CRLF change nothing, and ca.crt is optional", async () => {
  const { "tls.crt": cert, "tls.key": key } = await foreignFiles();
  const saved = (text) => `\uFEFF${text}# ours\n`.replaceAll("\n", "\r\n");
  const { seen } = await watch(folder({ "tls.crt": saved(cert), "tls.key": saved(key) }));
  expect(seen[0]).toMatchObject({ cert, key, caBundle: undefined });
});

test("unusable files at start are named", async () => {
  const [files, other] = [await foreignFiles(), await foreignFiles()];
  for (const [given, cause] of [
    [{ "tls.crt": files["tls.crt"] }, "tls.key is missing"],
    [{ ...files, "tls.crt": "" }, "tls.crt holds no PEM certificate"],
    [{ ...files, "tls.key": "nonsense" }, "tls.key holds no unencrypted"],
    [{ ...files, "ca.crt": other["ca.crt"] }, "ca.crt does not hold the CA"],
    [await foreignFiles({ ...defaults, leafLifetimeSeconds: -10 }), "tls.crt expired"],
  ]) {
    const failure = { name: "InputError", message: expect.stringContaining(cause) };
    await expect(watch(folder(given))).rejects.toMatchObject(failure);
  }
});
