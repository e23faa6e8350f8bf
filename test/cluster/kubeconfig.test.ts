import { afterEach, expect, test, vi } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { CredentialCache, storedCredentials } from "../../src/cluster/credentials.ts";
import { folder, log, writeKubeconfig } from "./fixtures.ts";
import { writeFileSync } from "node:fs";
import { proxyFromEnvironment } from "../../src/cluster/proxy.ts";
import { runSluice } from "../support/gateway.ts";

const server = "https://127.0.0.1:1";
const exec = (command, ...args) => ({ exec: { apiVersion: "client.authentication.k8s.io/v1", command, args } });

afterEach(() => void vi.unstubAllEnvs().useRealTimers());

test.each([
  [{}, { "auth-provider": { name: "gcp" } }, /config:\d+: users.0.user.auth-provider: not supported/],
  [{}, { username: "a", password: "s3cret" }, /username: not supported/],
  [{}, { token: "s3cret\nx" }, /not one line/],
  [{}, { tokenFile: "none" }, /none: cannot be read/],
  [{}, { "client-key-data": btoa("s3cret") }, /given together/],
  [{}, { "as-groups": ["a"] }, /as: needed with/],
  [{}, exec("./none"), /none was not found/],
  [{}, exec("sh", "-c", "echo s3cret; exit 3"), /ended with status 3/],
  [{}, exec("echo", "s3cret"), /printed no ExecCredential/],
  [{ "proxy-url": "ftp://a:s3cret@127.0.0.1:1" }, {}, /proxy-url: ftp: is not supported/],
  [{ "certificate-authority-data": btoa("x") }, {}, /holds no PEM certificate/],
])("refuses %j %j by name, quoting no secret", async (cluster, user, message) => {
  const error = await connect({ kubeconfig: writeKubeconfig({ server, ...cluster }, user), log }).catch((it) => it);
  expect(error).toMatchObject({ name: "InputError", message: expect.stringMatching(message) });
  expect(error.message).not.toContain("s3cret");
});

test("the first file of KUBECONFIG to define a name wins", async () => {
  const dir = folder({ first: "contexts: [{name: x, context: {cluster: c, namespace: shop}}]" });
  vi.stubEnv("KUBECONFIG", `${dir}/none:${dir}/first:${writeKubeconfig({ server })}`);
  expect((await connect({ log })).namespace).toBe("shop");
});

test("nulls are empty values, and the last of a repeated key wins", async () => {
  const text = `
    kind:
    preferences:
    current-context: other
    current-context: x
    clusters: [null, {name: c, cluster: {server: "${server}", extensions: [null], proxy-url: }}]
    contexts: [{name: , context: }, {name: x, context: {cluster: c, user: u, namespace: shop}}]
    users: [{name: u, user: {token: t, exec: {apiVersion: client.authentication.k8s.io/v1, command: c, args: [null],
      env: [{name: A, value: }]}, as: ada, as-user-extra: {scope: }}}]`;
  expect((await connect({ kubeconfig: `${folder({ text })}/text`, log })).namespace).toBe("shop");
});

test("a command shows what a credential plugin says, and the log of `serve` does not", async () => {
  const kubeconfig = writeKubeconfig({ server }, exec("sh", "-c", "echo sign in again >&2; exit 3"));
  const cwd = folder({ "sluice.yaml": "version: 1" });
  const said = async (...args) => (await runSluice([...args, "--kubeconfig", kubeconfig], { cwd }).ended).stderr;
  expect(await said("unregister", "--lease=a/b")).toMatch(/^sign in again\n.*ended with status 3\n$/);
  const served = await said("serve", "--config=sluice.yaml", "--cert-dir=certs");
  expect(served).toContain("ended with status 3; run it by hand");
  expect(served).not.toContain("sign in again");
});

test("a credential plugin that needs a terminal is refused without one", async () => {
  const kubeconfig = writeKubeconfig({ server }, { exec: { ...exec("true").exec, interactiveMode: "Always" } });
  const { stderr } = await runSluice(["unregister", "--lease=a/b", "--kubeconfig", kubeconfig]).ended;
  expect(stderr).toContain("needs a terminal");
});

test.each([
  ["https://api.example.com", "", true],
  ["http://api.example.com", "", false],
  ["https://localhost:6443", "", false],
  ["https://127.0.0.2", "", false],
  ["https://[::1]", "", false],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other.test, EXAMPLE.com", false],
  ["https://api.example.com", "*.example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://myexample.com", "example.com", true],
  ["https://example.com", "example.com:443", false],
  ["https://example.com:6443", "example.com:443", true],
  ["https://192.0.2.7:6443", "2001:db8::/32,192.0.2.0/24", false],
  ["https://192.0.2.7:6443", "192.0.2.8,198.51.100.0/24", true],
  ["https://[2001:db8::1]:6443", "[2001:db8:0::1]:6443", false],
])("with HTTPS_PROXY, %s and no_proxy=%s takes the proxy: %s", (url, no_proxy, isProxied) => {
  const proxy = proxyFromEnvironment(new URL(url), { HTTPS_PROXY: "proxy.test:3128", no_proxy });
  expect(proxy?.href).toBe(isProxied ? "http://proxy.test:3128/" : undefined);
});

test("says what to pass when there is no cluster", async () => {
  vi.stubEnv("KUBECONFIG", "").stubEnv("KUBERNETES_SERVICE_HOST", "");
  await expect(connect({ log })).rejects.toThrow("pass --kubeconfig");
});

test("a token file is read again each minute, and an empty one keeps the last token", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const file = `${folder({ token: "one\n" })}/token`;
  const load = storedCredentials({ token: { file } }, file);
  const cache = new CredentialCache(await load(), load, log);
  const after = async (text, ms) => (
    writeFileSync(file, text),
    vi.advanceTimersByTime(ms),
    (await cache.current()).token
  );
  expect([await after("two", 59_000), await after("two", 1000), await after("", 60_000)]).toEqual([
    "one",
    "two",
    "two",
  ]);
});
