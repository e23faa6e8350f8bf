import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { folderWith, startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";
import { openConnection, rawReview } from "../support/sockets.ts";

async function started(options) {
  const gateway = await startGateway(options);
  onTestFinished(() => gateway.stop("SIGKILL"));
  return gateway;
}

const waitingForGo = (before, members) => `import { existsSync } from "node:fs";
  import { setTimeout } from "node:timers/promises";
  import { workerData } from "node:worker_threads";
  const go = async () => { while (!existsSync(new URL("go", import.meta.url))) await setTimeout(10); };
  ${before}
  ${pluginSource(members)}`;

// The thread that describes a module is given a port alone, so this holds up only the workers.
const IN_WORKERS = "if (!(workerData instanceof MessagePort)) await go();";

test("readiness waits for every worker, and says so", async () => {
  const slow = waitingForGo(IN_WORKERS, "validate() {}");
  const gateway = await started({ ready: false, workers: 2, plugins: { slow } });
  expect(await gateway.probe("/readyz")).toEqual({
    status: 503,
    text: expect.stringContaining("workers: 0 of 2 have started"),
  });
  expect((await gateway.probe("/livez")).status).toBe(200);
  writeFileSync(join(gateway.folder, "go"), "");
  await expect.poll(() => gateway.probe("/readyz")).toEqual({ status: 200, text: "ok\n" });
});

test("SIGTERM exits 0 while the workers are still starting", async () => {
  const slow = waitingForGo(IN_WORKERS, "validate() {}");
  const gateway = await started({ ready: false, plugins: { slow } });
  expect((await gateway.stop()).code).toBe(0);
});

test("after SIGTERM it keeps answering, asks callers to close, drains, and exits 0", async () => {
  const held = waitingForGo("", `validate: ({ name }) => (name === "held" ? go() : undefined)`);
  const gateway = await started({ config: { shutdown: { delaySeconds: 6 } }, plugins: { held } });
  const [underWay, pooled] = [await openConnection(gateway), await openConnection(gateway)];
  underWay.socket.write(rawReview({ object: pod("held") }, "/validate?timeout=60s"));
  await expect.poll(async () => (await gateway.metrics())("sluice_queued_requests")).toBe(1);

  gateway.child.kill("SIGTERM");
  await expect.poll(() => gateway.probe("/readyz")).toEqual({ status: 503, text: "shutting down\n" });
  pooled.socket.write(rawReview({ object: pod() }));
  expect(await gateway.review("/validate", { object: pod() })).toMatchObject({ allowed: true });
  await pooled.closed;
  expect(pooled.received).toMatch(/connection: close.*"allowed":true/s);

  await expect
    .poll(() => gateway.review("/validate", { object: pod() }).catch(({ code }) => code))
    .toBe("ECONNREFUSED");
  writeFileSync(join(gateway.folder, "go"), "");
  await underWay.closed;
  expect(underWay.received).toContain('"allowed":true');
  expect((await gateway.ended).code).toBe(0);
});

test("connections, used or not, outlast kube-apiserver's 90 s of idling", { timeout: 200_000 }, async () => {
  const gateway = await started({});
  const connections = [await openConnection(gateway), await openConnection(gateway)];
  connections[0].socket.write(rawReview({ object: pod() }));
  await sleep(95_000);
  for (const connection of connections) {
    connection.received = "";
    connection.socket.write(rawReview({ object: pod() }));
    await expect.poll(() => connection.received).toContain('"allowed":true');
  }
});

describe("--client-ca", () => {
  const folder = folderWith({});
  const body = JSON.stringify(admissionReview(admissionRequest({ object: pod() })));

  /** A certificate that may sign others, with its issuer's chain. Without an issuer it signs itself. */
  function issue(name, issuer?) {
    const file = join(folder, name);
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name} -days 1`.split(" ");
    const signer = issuer ? ["-CA", `${issuer.file}.crt`, "-CAkey", `${issuer.file}.key`] : [];
    execFileSync("openssl", [...args, ...signer, "-keyout", `${file}.key`, "-out", `${file}.crt`], { stdio: "ignore" });
    const cert = readFileSync(`${file}.crt`, "utf8") + (issuer?.cert ?? "");
    return { file, cert, key: readFileSync(`${file}.key`) };
  }

  async function trusting({ file }) {
    const gateway = await started({ args: ["--client-ca", `${file}.crt`] });
    return ({ cert, key } = {}) => gateway.post("/validate", body, { cert, key });
  }

  test("admits only callers with a certificate from that CA", async () => {
    const trusted = issue("apiserver");
    const post = await trusting(trusted);
    expect((await post(trusted)).status).toBe(200);
    await expect(post(issue("stranger"))).rejects.toThrow();
    await expect(post()).rejects.toThrow();
  });

  test("may name an intermediate, and then trusts nothing else under its root", async () => {
    const root = issue("root");
    const intermediate = issue("intermediate", root);
    const post = await trusting(intermediate);
    const caller = issue("caller", intermediate);
    expect((await post(caller)).status).toBe(200);
    expect((await post({ ...caller, cert: readFileSync(`${caller.file}.crt`) })).status).toBe(200);
    await expect(post(issue("cousin", issue("sibling", root)))).rejects.toThrow();
    await expect(post(issue("child", root))).rejects.toThrow();
  });
});

test("a span joins the caller's trace, and only where the caller samples", async () => {
  const spans = [];
  const collector = createServer((request, response) => {
    void json(request).then(({ resourceSpans }) => {
      spans.push(...resourceSpans[0].scopeSpans[0].spans);
      response.end("{}");
    });
  });
  await once(collector.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void collector.close());
  const endpoint = `http://127.0.0.1:${collector.address().port}/v1/traces`;
  const gateway = await started({
    config: { tracing: { endpoint } },
    plugins: { no: pluginSource(`validate: (_, { deny }) => deny("no")`) },
  });

  const [traceId, parentSpanId] = ["ab".repeat(16), "cd".repeat(8)];
  const body = JSON.stringify(admissionReview(admissionRequest({ object: pod() })));
  for (const traceparent of [
    `00-${"ef".repeat(16)}-${parentSpanId}-00`,
    "nonsense",
    `00-${traceId}-${parentSpanId}-01`,
  ]) {
    await gateway.post("/validate?timeout=9s", body, { headers: { traceparent } });
  }
  await gateway.stop();
  const verdict = { key: "sluice.verdict", value: { stringValue: "denied" } };
  expect(spans).toMatchObject([
    { name: "sluice validate", traceId, parentSpanId, attributes: expect.arrayContaining([verdict]) },
  ]);
});
