import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import plugin from "../../../src/policies/kyverno/validating.ts";
import { check, SETTINGS, validating } from "./support.ts";

/** `answer` gives the body, the status and the headers. */
async function serve(answer) {
  const calls = [];
  const server = createServer(async (request, response) => {
    calls.push({ url: request.url, headers: request.headers, body: await text(request) });
    const [body, status = 200, headers = {}] = answer(request);
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, calls };
}

const listing = (...servers) => ({ settings: { ...SETTINGS, httpHosts: servers.map(({ host }) => host) } });

test("a listed host is called once, with the body and the headers", async () => {
  const server = await serve(({ url }) => [url === "/list" ? [1] : { ok: true }, 201]);
  const post = `http.Post('http://${server.host}/', {'a': 1}, {'x-team': 'b'})`;
  const holds = `${post}.ok && ${post}.statusCode == 201 && http.get('http://${server.host}/list').body == [1]`;
  expect((await check(holds, listing(server))).result).toBe("pass");
  expect(server.calls).toMatchObject([{ body: '{"a":1}', headers: { "x-team": "b" } }, { url: "/list" }]);
});

test("another port is not called, however the URL comes about", async () => {
  const other = await serve(() => [{}]);
  const listed = await serve(() => [{}, 302, { location: `http://${other.host}/?token=t` }]);
  for (const url of [
    `'http://' + '${other.host}'`,
    `'http://${listed.host}@${other.host}'`,
    `'http://${listed.host}'`,
  ]) {
    const { message } = await check(`http.Get(${url}) != null`, listing(listed));
    expect(message).toBe(`validations[0] failed: the config does not list the host ${other.host}`);
  }
  expect(other.calls).toEqual([]);
  const fixed = validating("p", "pods", `http.Get('http://${other.host}') != null`);
  expect(() => plugin([fixed], listing(listed).settings)).toThrow("does not list the host");
});

test("a redirect to another listed host takes no headers along", async () => {
  const second = await serve(() => [{ ok: true }]);
  const first = await serve(() => [{}, 307, { location: `http://${second.host}/` }]);
  const call = `http.Get('http://${first.host}', {'authorization': 'secret'}).ok`;
  expect((await check(call, listing(first, second))).result).toBe("pass");
  expect(second.calls[0].headers.authorization).toBeUndefined();
});

test("an answer has a limit", async () => {
  const server = await serve(() => ["a".repeat(5_000_000)]);
  expect((await check(`http.Get('http://${server.host}') != null`, listing(server))).message).toContain("over 4 MiB");
});

test("image.GetMetadata gets a token, and reads the image for linux/amd64", async () => {
  const digestOf = (json) => `sha256:${createHash("sha256").update(JSON.stringify(json)).digest("hex")}`;
  const config = { config: { User: "app" } };
  const manifest = { config: { digest: digestOf(config) } };
  const index = { manifests: [{ digest: digestOf(manifest), platform: { os: "linux", architecture: "amd64" } }] };
  const registry = await serve(({ url, headers }) => {
    if (url.startsWith("/token")) return [{ token: "t" }];
    const challenge = { "www-authenticate": `Bearer realm="http://${headers.host}/token",service="s"` };
    if (headers.authorization !== "Bearer t") return [{}, 401, challenge];
    return [[config, manifest].find((it) => url.endsWith(digestOf(it))) ?? index];
  });
  const image = `${registry.host}/team/web:1`;
  const holds = `i.config.config.User == 'app' && i.resolvedImage == '${image}@${digestOf(index)}'`;
  expect(await check(`cel.bind(i, image.GetMetadata('${image}'), ${holds})`, listing(registry))).toMatchObject({
    result: "pass",
  });
});
