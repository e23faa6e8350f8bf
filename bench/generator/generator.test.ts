import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { VARYING } from "./case.ts";
import { Client } from "./client.ts";
import { runAtRate } from "./fixed-rate.ts";
import { runFlatOut } from "./flat-out.ts";
import { issueAuthority, issueLeaf } from "../../src/certs/issue.ts";
import { DEFAULT_CERTIFICATE_SETTINGS as settings } from "../../src/plan/config/certificates.ts";
import { keyToPem } from "../../src/base/x509.ts";

const ALLOWED = { name: "good", review: { request: { name: "größe" } }, allowed: true };
const cleanUps = [];
let ca, identity;

beforeAll(async () => {
  const authority = await issueAuthority(settings);
  const leaf = await issueLeaf(authority, ["127.0.0.1"], settings);
  ca = authority.certificate.toString();
  identity = { cert: leaf.certificate.toString(), key: keyToPem(leaf.key) };
});
afterEach(() => cleanUps.splice(0).forEach((cleanUp) => cleanUp()));

/** `handle` gets the review's request, a way to answer it, and the raw response. */
async function clientOf(handle, { cases = [ALLOWED], target = {}, ...options } = {}) {
  const server = createServer(identity, async (message, raw) => {
    const { request } = await json(message);
    handle(request, (response) => raw.end(JSON.stringify({ response: { uid: request.uid, ...response } })), raw);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new Client({ url: `https://127.0.0.1:${server.address().port}/x`, ca, ...target }, cases, options);
  cleanUps.push(() => (client.close(), server.close()));
  return client;
}

const TEN_CALLS = [{ rate: 200, seconds: 0.05 }];

describe("verdicts", () => {
  test.each([
    ["the expected verdict", "right", (answer) => answer({ allowed: true })],
    ["a chunked answer", "right", (answer, raw) => (raw.write(" "), answer({ allowed: true }))],
    ["a closing answer", "right", (answer, raw) => (raw.setHeader("connection", "close"), answer({ allowed: true }))],
    ["the opposite verdict", "wrong", (answer) => answer({ allowed: false })],
    ["another's uid", "wrong", (answer) => answer({ allowed: true, uid: "other" })],
    ["429", "shed", (_, raw) => raw.writeHead(429).end()],
    ["500", "failed", (_, raw) => raw.writeHead(500).end()],
    ["a body that is no review", "failed", (_, raw) => raw.end("null")],
    ["a cut connection", "failed", (_, raw) => raw.destroy()],
  ])("%s counts as %s", async (_, outcome, handle) => {
    const client = await clientOf((_, answer, raw) => handle(answer, raw));
    expect(await runAtRate(client, TEN_CALLS)).toMatchObject({ calls: 10, [outcome]: 10 });
  });

  test("a server that allows everything is caught, and the review is named", async () => {
    const cases = [ALLOWED, { ...ALLOWED, name: "bad", allowed: false }];
    const client = await clientOf((_, answer) => answer({ allowed: true }), { cases });
    expect(await runAtRate(client, TEN_CALLS)).toMatchObject({
      right: 5,
      wrong: 5,
      causes: ["bad: allowed, not refused"],
    });
    await expect(runFlatOut(client, 1, "flat out")).rejects.toThrow("bad: allowed, not refused");
  });

  test("a time-out's refusal is not the refusal that was expected", async () => {
    const cases = [{ ...ALLOWED, allowed: false }];
    const client = await clientOf((_, answer) => answer({ allowed: false, status: { code: 504 } }), { cases });
    expect(await runAtRate(client, TEN_CALLS)).toMatchObject({ right: 0, failed: 10 });
  });

  test("a missing patch is wrong", async () => {
    const client = await clientOf((_, answer) => answer({ allowed: true }), { cases: [{ ...ALLOWED, patched: true }] });
    expect(await runAtRate(client, TEN_CALLS)).toMatchObject({ wrong: 10, causes: ["good: no patch"] });
  });
});

test("each call has its own uid and variant", async () => {
  const seen = [];
  let serial = 100_000;
  const cases = [{ ...ALLOWED, review: { request: { a: `é-${VARYING}`, b: VARYING } }, vary: () => `${serial++}` }];
  const client = await clientOf((request, answer) => (seen.push(request), answer({ allowed: true })), { cases });
  await runAtRate(client, TEN_CALLS);
  expect(new Set(seen.map(({ uid }) => uid)).size).toBe(10);
  expect(seen.map(({ a, b }) => `${a} ${b}`).sort()).toEqual(
    Array.from({ length: 10 }, (_, at) => `é-10000${at} 10000${at}`),
  );
});

test("a call that waits behind a stall is timed from when it was due", async () => {
  let [arrivedMs, releasedMs] = [0, 0];
  function stallFirst(_, answer) {
    if (arrivedMs) return answer({ allowed: true });
    arrivedMs = performance.now();
    setTimeout(() => ((releasedMs = performance.now()), answer({ allowed: true })), 200);
  }
  const calls = [];
  const client = await clientOf(stallFirst, { maxConnections: 1, timeoutSeconds: 30 });
  await runAtRate(client, TEN_CALLS, { observe: (_, dueMs, latencyMs) => calls.push({ dueMs, latencyMs }) });
  expect(calls.map(({ dueMs }) => Math.abs(Math.round(dueMs)))).toEqual([0, 5, 10, 15, 20, 25, 30, 35, 40, 45]);
  // No call can end before the stall does, however slow the machine is.
  for (const { dueMs, latencyMs } of calls) expect(dueMs + latencyMs).toBeGreaterThanOrEqual(releasedMs - arrivedMs);
});

test("connections are opened for waiting calls, up to the bound", async () => {
  const held = [];
  function holdUntilForty(_, answer) {
    if (held.push(answer) >= 40) for (const waiting of held.length === 40 ? held : [answer]) waiting({ allowed: true });
  }
  const client = await clientOf(holdUntilForty, { maxConnections: 40, timeoutSeconds: 30 });
  expect(await runAtRate(client, [{ rate: 2000, seconds: 0.05 }])).toMatchObject({ calls: 100, right: 100 });
  expect(client.handshakes).toBe(40);
});

test("a run against a silent server ends, with every call accounted for", async () => {
  const client = await clientOf(() => undefined, { maxConnections: 1, timeoutSeconds: 3 });
  const run = await runAtRate(client, TEN_CALLS, { maxWaitMs: 1000 });
  expect(run).toMatchObject({ calls: 10, right: 0, p99Ms: NaN });
  expect(run.failed + run.unsent).toBe(10);
});

test("a certificate that is not trusted ends the run with the cause", async () => {
  const client = await clientOf(() => undefined, { target: { ca: undefined } });
  await expect(runAtRate(client, TEN_CALLS)).rejects.toThrow(/cannot connect to 127.0.0.1:\d+: .*certificate/);
});
