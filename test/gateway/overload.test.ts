import { once } from "node:events";
import { writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { openConnection, rawReview } from "../support/sockets.ts";

/** A pod named `held` waits for the file `go`; one named `busy` takes 20 ms of CPU. Each run is printed. */
const GATE = `import { existsSync } from "node:fs";
  import { setTimeout } from "node:timers/promises";
  ${pluginSource(`async validate({ name }) {
    console.log("ran " + name);
    if (name.startsWith("busy")) for (const end = Date.now() + 20; Date.now() < end; );
    while (name === "held" && !existsSync(new URL("go", import.meta.url))) await setTimeout(10);
  }`)}`;

async function gatewayWith(limits) {
  const gateway = await startGateway({ config: { limits }, plugins: { gate: GATE } });
  onTestFinished(() => gateway.stop("SIGKILL"));
  return {
    ...gateway,
    send: (name, more = {}, timeout = "60s") =>
      gateway.review(`/validate?timeout=${timeout}`, { object: pod(name, more) }),
    release: () => writeFileSync(join(gateway.folder, "go"), ""),
    metric: (name, labels?) => expect.poll(async () => (await gateway.metrics())(name, labels)),
  };
}

test.each([
  ["requests", { maxQueuedRequests: 2 }, {}, "limits.maxQueuedRequests"],
  ["bytes", { maxBodyMiB: 7, maxQueuedMiB: 7 }, { data: "x".repeat(3e6) }, "limits.maxQueuedMiB"],
])(
  "a queue that is full in %s refuses the excess with 429, while the probes answer",
  async (_, limits, more, cause) => {
    const gateway = await gatewayWith(limits);
    const held = [gateway.send("held", more), gateway.send("held", more)];
    await gateway.metric("sluice_queued_requests").toBe(2);
    expect(await gateway.send("excess", more)).toMatchObject({ http: 429, message: expect.stringContaining(cause) });
    expect((await gateway.probe("/readyz")).status).toBe(200);

    gateway.release();
    expect(await Promise.all(held)).toMatchObject([{ allowed: true }, { allowed: true }]);
    expect(await gateway.send("next", more)).toMatchObject({ allowed: true });
    await gateway.metric("sluice_reviews_total", { verdict: "overloaded" }).toBe(1);
    await gateway.metric("sluice_queued_bytes").toBe(0);
    expect(gateway.logs()).not.toContain("ran excess");
  },
);

test("a queue that has grown old sheds new work, and takes it again once it has caught up", async () => {
  const gateway = await gatewayWith({ maxQueueWaitMs: 50 });
  const sent = [];
  const answers = [];
  const flood = () => {
    for (let count = 0; count < 10; count++) sent.push(gateway.send("busy").then((answer) => answers.push(answer)));
    return answers.find(({ http }) => http === 429)?.message ?? "";
  };
  await expect.poll(flood).toContain("limits.maxQueueWaitMs");
  await Promise.all(sent);
  expect(new Set(answers.map(({ allowed, http }) => allowed ?? http))).toEqual(new Set([true, 429]));
  expect(await gateway.send("next")).toMatchObject({ allowed: true });
});

test("work that expires or is abandoned in the queue is dropped unrun, and replaces no worker", async () => {
  const gateway = await gatewayWith({ maxQueueWaitMs: 60_000 });
  const backlog = await openConnection(gateway);
  backlog.socket.write(rawReview({ object: pod("busy") }, "/validate?timeout=60s").repeat(1000));
  await gateway.metric("sluice_queued_requests").toBeGreaterThan(500);

  expect(await gateway.send("expired", {}, "100ms")).toMatchObject({ http: 504 });
  const leaver = await openConnection(gateway);
  leaver.socket.end(rawReview({ object: pod("abandoned") }));
  await gateway.metric("sluice_reviews_abandoned_total").toBe(1);

  backlog.socket.destroy();
  expect(await gateway.send("after")).toMatchObject({ allowed: true });
  await expect.poll(gateway.logs).toContain("ran after");
  expect(gateway.logs()).not.toMatch(/ran (expired|abandoned)/);
  await gateway.metric("sluice_worker_replacements_total").toBe(0);
});

test("idle and half-open connections give way to callers, and are only counted", async () => {
  const gateway = await gatewayWith({ maxConnections: 8 });
  const regular = await openConnection(gateway);
  regular.socket.write(rawReview({ object: pod("first") }));
  await expect.poll(() => regular.received).toContain('"allowed":true');

  for (let count = 0; count < 20; count++) {
    await once(
      net
        .connect(gateway.port, "127.0.0.1")
        .on("error", () => undefined)
        .resume(),
      "connect",
    );
    (await openConnection(gateway)).socket.write("POST /validate HTTP/1.1\r\nHost:");
  }
  expect(await gateway.send("newcomer")).toMatchObject({ allowed: true });
  expect(regular.socket.destroyed).toBe(false);
  await gateway.metric("sluice_connections").toBeLessThanOrEqual(8);
  await gateway.metric("sluice_connections_evicted_total").toBeGreaterThan(30);

  net
    .connect(gateway.port, "127.0.0.1")
    .on("error", () => undefined)
    .end("not TLS\r\n");
  await gateway.metric("sluice_tls_handshake_failures_total").toBeGreaterThan(0);
  expect(gateway.logs()).not.toMatch(/"level":"(warn|error)"/);
});

test("stalled uploads cannot keep a prompt one out", async () => {
  const gateway = await gatewayWith({ maxBodyMiB: 7, maxQueuedMiB: 7 });
  const stalled = await openConnection(gateway);
  const start = `POST /validate?timeout=60s HTTP/1.1\r\nContent-Length: 7000000\r\n\r\n${" ".repeat(6.9e6)}`;
  await new Promise((resolve) => stalled.socket.write(start, resolve));
  const prompt = async () => (await gateway.send("prompt", { data: "x".repeat(3e6) })).allowed && stalled.received;
  await expect.poll(prompt).toMatch(/^HTTP\/1.1 429 .*retry-after: 1/s);
});

test("calls on one connection spread over the workers", async () => {
  const witness = `import { threadId } from "node:worker_threads";
    ${pluginSource(`validate(_, { warn }) { for (const end = Date.now() + 10; Date.now() < end; ); warn("thread " + threadId); }`)}`;
  const gateway = await startGateway({ workers: 2, plugins: { witness } });
  onTestFinished(() => gateway.stop());
  const connection = await openConnection(gateway);
  connection.socket.write(rawReview({ object: pod() }).repeat(50));
  await expect.poll(() => new Set(connection.received.match(/thread \d+/g)).size).toBeGreaterThanOrEqual(2);
});
