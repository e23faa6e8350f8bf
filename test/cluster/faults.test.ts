// Faults that a real API server cannot be made to show.
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { connect } from "../../src/cluster/connect.ts";
import { liveSource } from "../../src/cluster/live-source.ts";
import { CONFIG_MAPS, log, record, writeKubeconfig } from "./fixtures.ts";

async function peer(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  const kubeconfig = writeKubeconfig({ server: `http://127.0.0.1:${(server.address() as { port: number }).port}` });
  const client = await connect({ kubeconfig, log });
  onTestFinished(() => client.close().then(() => server.close().closeAllConnections()));
  return client;
}

test("a silent watch is never fresh, and is resumed at the client's deadline", async () => {
  const watches: string[] = [];
  const client = await peer(({ url }, response) => {
    if (url.includes("watch=true")) return (watches.push(url), response.flushHeaders());
    response.end('{"metadata": {"resourceVersion": "7"}, "items": []}');
  });
  const heard = record(liveSource(client, log), CONFIG_MAPS, { timeoutSeconds: 1 });
  await expect.poll(() => watches[1]).toContain("resourceVersion=7");
  expect(heard).toMatchObject({ lists: 1, fresh: 1, troubles: [expect.stringMatching(/^failed: .*timed out/)] });
});

test("lines are the same however they are split, and however long", async () => {
  const long = "x".repeat(3_000_000);
  const client = await peer(async (_, response) => {
    for (const byte of Buffer.from('"é🌊"\n')) await sleep(2, response.write(Buffer.of(byte)));
    response.end(`"${long}"\n9007199254740993\n`);
  });
  const lines: unknown[] = [];
  for await (const line of await client.stream("/", {})) lines.push(line);
  expect(lines).toEqual(["é🌊", long, 9007199254740993n]);
});

test("a body that is cut, stalled or never read fails only its own call", async () => {
  const client = await peer(({ url }, response) => {
    if (url === "/good") return response.end("1");
    response.write('{"data": "s3cret', () =>
      url === "/cut" ? response.destroy() : url === "/short" && response.end(),
    );
  });
  await client.stream("/cut", {}).catch(() => {});
  await expect(client.call("GET", "/cut")).rejects.toThrow("/cut failed");
  await expect(client.call("GET", "/short")).rejects.toThrow(/failed: the answer is cut short, or is not JSON$/);
  await expect(client.call("GET", "/stall", { timeoutMs: 100 })).rejects.toThrow("timed out");
  const abort = new AbortController();
  await client.stream("/stall", { signal: abort.signal });
  abort.abort();
  expect(await client.call("GET", "/good")).toBe(1);
});

test("a 429 is sent again, unless Retry-After passes the deadline", async () => {
  const waits = ["0", "0", undefined, "600"];
  const client = await peer((_, response) => {
    const wait = waits.shift();
    response.writeHead(wait ? 429 : 200, wait ? { "retry-after": wait } : {}).end("1");
  });
  expect(await client.call("POST", "/", { body: {} })).toBe(1);
  await expect(client.call("GET", "/")).rejects.toMatchObject({ code: 429, retryAfterSeconds: 600 });
});
