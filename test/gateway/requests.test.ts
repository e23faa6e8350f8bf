import { once } from "node:events";
import tls from "node:tls";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { admissionRequest, admissionReview } from "../support/requests.ts";
import { openConnection, rawReview } from "../support/sockets.ts";

let gateway;

beforeAll(async () => {
  gateway = await startGateway({
    workers: 2,
    config: { logLevel: "debug" },
    plugins: {
      labeller: pluginSource(`
        mutate({ object }) { (object.metadata.labels ??= {}).seen = "ja 😀"; if (object.big) object.copy = object.big; },
        validate({ object }, { deny }) {
          if (object.fail) throw new Error(object.fail);
          if (object.spec.containers.some(({ name }) => name === "bad")) deny('<b>"nö"</b>');
        }`),
    },
  });
});
afterAll(() => gateway.stop());

const bodyOf = (object, version?) => JSON.stringify(admissionReview(admissionRequest({ object }), version));
const withRequest = (fields) => JSON.stringify(admissionReview({ ...admissionRequest({ object: pod() }), ...fields }));
const bad = pod("bad", { spec: { containers: [{ name: "bad" }] } });

describe("a review", () => {
  test.each(["admission.k8s.io/v1", "admission.k8s.io/v1beta1"])(
    "is answered in its own version, %s",
    async (apiVersion) => {
      const sent = bodyOf(pod(), apiVersion);
      const { body, headers } = await gateway.post("/validate?timeout=10s", sent);
      expect(body).toEqual({
        apiVersion,
        kind: "AdmissionReview",
        response: { uid: JSON.parse(sent).request.uid, allowed: true },
      });
      expect(headers["content-type"]).toBe("application/json");
    },
  );

  test("keeps text and 64-bit integers exact", async () => {
    expect((await gateway.review("/mutate", { object: pod("a", { big: 9223372036854775807n }) })).patch).toEqual([
      { op: "add", path: "/metadata/labels", value: { seen: "ja 😀" } },
      { op: "add", path: "/copy", value: 9223372036854775807n },
    ]);
    expect(await gateway.review("/validate", { object: bad, uid: 'ü"\\' })).toMatchObject({
      uid: 'ü"\\',
      code: 403,
      message: 'labeller: <b>"nö"</b>',
    });
  });

  test("of 12 MB passes, sent whole or in chunks", async () => {
    const body = bodyOf(pod("big", { data: "x".repeat(12e6) }));
    for (const headers of [{}, { "transfer-encoding": "chunked" }]) {
      expect((await gateway.post("/mutate?timeout=30s", body, { headers })).body.response.allowed).toBe(true);
    }
  });

  test("nested as deep as kube-apiserver allows is judged", async () => {
    const deep = `${'{"a":'.repeat(9990)}9007199254740993${"}".repeat(9990)}`;
    const { body } = await gateway.post("/mutate", bodyOf(pod("deep", { deep: "@" })).replace('"@"', deep));
    expect(body.response).toMatchObject({ allowed: true, patchType: "JSONPatch" });
  });

  test("with fields of the wrong type gets a verdict", async () => {
    expect(await gateway.review("/validate", { object: pod("a", { spec: 7 }) })).toMatchObject({
      http: 200,
      allowed: false,
      code: 500,
    });
  });

  test("for a webhook of another config is judged by the whole phase", async () => {
    expect(await gateway.review("/validate/h0123456789", { object: bad })).toMatchObject({ allowed: false, code: 403 });
  });
});

describe("bad input names its cause, and the next request is served", () => {
  test.each([
    ["empty", "", 400, "empty"],
    ["cut short", bodyOf(pod()).slice(0, 120), 400, "cut short"],
    ["not JSON", "hunter2", 400, "not valid JSON"],
    ["null", "null", 400, "not an AdmissionReview"],
    ["a pod", JSON.stringify(pod()), 400, "not an AdmissionReview"],
    ["of another version", bodyOf(pod(), "admission.k8s.io/v2"), 400, "apiVersion"],
    ["without a request", JSON.stringify(admissionReview(undefined)), 400, "request must be an object"],
    ["without a uid", withRequest({ uid: undefined }), 400, "request.uid"],
    ["without a resource", withRequest({ resource: null }), 400, "request.resource"],
    ["of an unknown operation", withRequest({ operation: "create" }), 400, "request.operation"],
    [
      "with groups that are text",
      withRequest({ userInfo: { groups: "system:masters" } }),
      400,
      "request.userInfo.groups",
    ],
    ["nested too deep", "[".repeat(2e6), 400, "nested"],
    ["too large", " ".repeat(33 * 2 ** 20), 413, "limits.maxBodyMiB"],
  ])("a body that is %s", async (_, body, status, cause) => {
    const reply = await gateway.post("/validate", body);
    expect(reply).toMatchObject({ status, body: { message: expect.stringContaining(cause) } });
    expect(reply.text).not.toContain("hunter2");
    expect((await gateway.review("/validate", { object: pod() })).allowed).toBe(true);
  });

  test("a chunked body that grows too large", async () => {
    const reply = await gateway.post("/validate", " ".repeat(33 * 2 ** 20), {
      headers: { "transfer-encoding": "chunked" },
    });
    expect(reply.status).toBe(413);
  });

  test.each([
    ["/nowhere", "POST", 404],
    ["/validate", "PUT", 405],
    ["/validate?timeout=soon", "POST", 400],
  ])("%s by %s", async (path, method, status) => {
    expect((await gateway.post(path, bodyOf(pod()), { method })).status).toBe(status);
  });

  test("a body that stops arriving", async () => {
    const socket = tls.connect({ host: "127.0.0.1", port: gateway.port, ca: gateway.ca() }).setEncoding("utf8");
    socket.write("POST /validate?timeout=200ms HTTP/1.1\r\nHost: x\r\nContent-Length: 100\r\n\r\n{");
    expect((await once(socket, "data"))[0]).toMatch(/^HTTP\/1.1 408 .*did not arrive/s);
    socket.destroy();
  });
});

test("counts are exact over all workers, and their series do not depend on the requests", async () => {
  const series = async () => (await gateway.probe("/metrics")).text.match(/^sluice_(?!nodejs)\S+/gm);
  const [before, seriesBefore] = [await gateway.metrics(), await series()];
  const inputs = Array.from({ length: 300 }, (_, at) => ({
    object: at % 3 ? pod(`p${at}`) : bad,
    namespace: `n${at}`,
  }));
  const verdicts = await Promise.all(inputs.map((input) => gateway.review("/validate", input)));
  expect(verdicts.map(({ allowed }) => allowed)).toEqual(inputs.map(({ object }) => object !== bad));

  const after = await gateway.metrics();
  const grown = (name, labels?) => after(name, labels) - before(name, labels);
  expect(grown("sluice_reviews_total")).toBe(300);
  expect(grown("sluice_reviews_total", { phase: "validate", verdict: "denied" })).toBe(100);
  expect(grown("sluice_plugin_calls_total", { plugin: "labeller", result: "allowed" })).toBe(200);
  for (const name of [
    "review_duration_seconds_count",
    "plugin_duration_seconds_count",
    "queue_wait_seconds_count",
    "batch_size_sum",
  ]) {
    expect(grown(`sluice_${name}`), name).toBe(300);
  }
  expect(await series()).toEqual(seriesBefore);
});

test("no payload reaches the log or the metrics, even through an error", async () => {
  expect((await gateway.review("/validate", { object: pod("a", { fail: "hunter2" }) })).code).toBe(500);
  await expect.poll(gateway.logs).toMatch(/"plugin":"labeller".*labeller\.mjs:\d+/);
  expect(gateway.logs() + (await gateway.probe("/metrics")).text).not.toContain("hunter2");
});

test("pipelined reviews are answered in order, and a caller that asks to close is closed", async () => {
  const connection = await openConnection(gateway);
  const uids = Array.from({ length: 30 }, (_, at) => `uid-${at}`);
  const reviews = uids.map((uid) => rawReview({ object: pod(), uid }));
  connection.socket.write(reviews.slice(0, -1).join(""));
  await expect.poll(() => connection.received).toContain("uid-28");
  connection.socket.write(reviews.at(-1).replace("Host:", "Connection: close\r\nHost:"));
  await connection.closed;
  expect(connection.received.match(/uid-\d+/g)).toEqual(uids);
});

test.runIf(process.platform === "linux")("a scrape counts open files, and walks no connections", async () => {
  const socket = tls.connect({ host: "127.0.0.1", port: gateway.port, ca: gateway.ca() });
  await once(socket, "secureConnect");
  const metric = await gateway.metrics();
  expect(metric("sluice_process_open_fds")).toBeGreaterThan(metric("sluice_connections"));
  expect((await gateway.probe("/metrics")).text).not.toMatch(/nodejs_active_(handles|resources)/);
  socket.destroy();
});

test("under a known head, a body may come apart from it, in pieces, or be empty", async () => {
  const connection = await openConnection(gateway);
  const send = async (pieces, awaited) => {
    for (const piece of pieces) await new Promise((done) => connection.socket.write(piece, done));
    await expect.poll(() => connection.received).toContain(awaited);
  };
  await send([rawReview({ object: pod(), uid: "first" })], '"uid":"first","allowed":true');
  const [head, body] = rawReview({ object: bad, uid: "second" }).split(/(?<=\r\n\r\n)/);
  await send([head, body.slice(0, 50), body.slice(50)], '"uid":"second","allowed":false');
  await send([head.replace(/Length: \d+/, "Length: 0")], "the body is empty");
  connection.socket.destroy();
});
