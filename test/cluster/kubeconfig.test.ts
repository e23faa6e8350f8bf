import { afterEach, expect, test, vi } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { CredentialCache, storedCredentials } from "../../src/cluster/credentials.ts";
import { folder, log, writeKubeconfig } from "./fixtures.ts";
import { writeFileSync } from "node:fs";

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
  [{}, exec("sh", "-c", "echo s3cret; echo s3cret >&2; exit 3"), /ended with status 3/],
  [{}, exec("echo", "s3cret"), /printed no ExecCredential/],
  [{ "proxy-url": "socks5://a:s3cret@127.0.0.1:1" }, {}, /proxy-url: socks5: is not supported/],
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
