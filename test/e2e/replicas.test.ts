// Two replicas behind a balancer, under steady writes, through everything that a Deployment lives through.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "node:tls";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startBalancer } from "../../harness/balancer.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace, pluginSource } from "../support/plugins.ts";

const WRITERS = 4;
const CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice";
const PATIENT = { timeout: 120_000, interval: 200 };

// The leaf renews at 20 s and the CA's successor signs after 45 s. The margins are for a machine that stalls.
const config = {
  certificates: { leafLifetimeSeconds: 40, caLifetimeSeconds: 80, propagationSeconds: 5 },
  lease: { durationSeconds: 6 },
  shutdown: { delaySeconds: 4 },
};

const policy = pluginSource(
  `mutate({ object }) { object.data.stamp = "admitted"; },
   validate({ object }, { deny }) { if (object.data.wish === "refuse") deny("refused as wished"); }`,
  { resources: ["configmaps"], timeoutSeconds: 30, objectSelector: { matchLabels: { judged: "true" } } },
);

let cluster;
let balancer;
const started = [];
let backends = [];
let traffic;
let stopping = false;
/** Each write that has ended: its number in the order sent, and the API server's answer. */
const writes = [];
let sent = 0;

function route(replicas) {
  backends = replicas;
  balancer.setBackends(replicas.map(({ port }) => port));
}

async function startReplica() {
  const args = ["--cert-secret", "sluice/sluice-tls", "--register-url", `https://127.0.0.1:${balancer.port}`];
  const replica = await startGateway({ kubeconfig: cluster.kubeconfig, config, plugins: { policy }, args });
  started.push(replica);
  return replica;
}

async function write(wish) {
  const number = sent++;
  const object = { metadata: { name: `write-${number}`, labels: { judged: "true" } }, data: { wish } };
  const { status, body } = await cluster.request("POST", "/api/v1/namespaces/shop/configmaps", object);
  const right =
    wish === "refuse"
      ? status === 403 && body.message.includes("refused as wished")
      : status === 201 && body.data.stamp === "admitted";
  return { number, wish, right, status, message: body.message };
}

async function writeSteadily() {
  for (let turn = 0; !stopping; turn++) {
    writes.push(await write(turn % 2 === 0 ? "allow" : "refuse"));
    await sleep(40);
  }
}

/** Lets enough writes through for every connection to be used, and returns those since the last call that went wrong. */
async function faults() {
  const enough = writes.length + WRITERS * 10;
  await expect.poll(() => writes.length, PATIENT).toBeGreaterThan(enough);
  return writes.splice(0).filter(({ right }) => !right);
}

const registeredBundle = async () =>
  atob((await cluster.request("GET", CONFIGURATION)).body.webhooks[0].clientConfig.caBundle);

/** The API server keeps its connections, so these new ones show that each leaf is trusted from its first moment. */
async function servedLeaves() {
  const ca = await registeredBundle();
  return Promise.all(
    backends.map(async ({ port }) => {
      const socket = connect({ host: "127.0.0.1", port, ca });
      await once(socket, "secureConnect");
      const { fingerprint256: leaf, issuerCertificate } = socket.getPeerCertificate(true);
      socket.end();
      return { leaf, root: issuerCertificate.fingerprint256 };
    }),
  );
}

/** Unlike `expect.poll`, it fails on the first handshake that does. */
async function untilEveryReplicaHasAnother(part) {
  const old = (await servedLeaves()).map((served) => served[part]);
  while ((await servedLeaves()).some((served) => old.includes(served[part]))) await sleep(250);
}

async function leaders() {
  const leading = await Promise.all(backends.map(async (replica) => (await replica.metrics())("sluice_leader")));
  return backends.filter((_, at) => leading[at] === 1);
}

beforeAll(async () => {
  [cluster, balancer] = await Promise.all([startCluster(), startBalancer()]);
  await cluster.apply([namespace("sluice"), namespace("shop")]);
  route(await Promise.all([startReplica(), startReplica()]));
});

afterAll(async () => {
  stopping = true;
  await Promise.all(started.map((replica) => replica.stop("SIGKILL")));
  await traffic;
  await balancer?.close();
  await cluster?.stop();
});

test(
  "no write fails or gets a wrong verdict, but those in flight on a killed replica",
  { timeout: 600_000 },
  async () => {
    await expect.poll(async () => (await write("allow")).right && (await write("refuse")).right).toBe(true);
    traffic = Promise.all(Array.from({ length: WRITERS }, writeSteadily));

    await untilEveryReplicaHasAnother("leaf");
    expect(await faults(), "across a leaf renewal").toEqual([]);

    await untilEveryReplicaHasAnother("root");
    expect(await faults(), "across a CA renewal").toEqual([]);

    for (const old of backends) {
      route([...backends, await startReplica()]);
      // As in a cluster, the signal comes first and the endpoint is withdrawn a moment later.
      const ended = old.stop();
      await sleep(500);
      route(backends.filter((replica) => replica !== old));
      expect((await ended).code).toBe(0);
    }
    expect(await faults(), "across a rolling restart").toEqual([]);

    await expect.poll(leaders, PATIENT).toHaveLength(1);
    const [holder] = await leaders();
    route(backends.filter((replica) => replica !== holder));
    await holder.stop("SIGKILL");
    // One round trip, for the API server to see that its idle connections have closed.
    await cluster.request("GET", "/version");
    const firstSafe = sent;
    await expect.poll(leaders, PATIENT).toHaveLength(1);
    const wasInFlight = ({ number, status, message }) =>
      number < firstSafe && status === 500 && message.includes("failed calling webhook");
    expect(
      (await faults()).filter((fault) => !wasInFlight(fault)),
      "after the holder's death",
    ).toEqual([]);

    stopping = true;
    await traffic;
    // The new holder does the holder's work.
    await cluster.request("DELETE", CONFIGURATION);
    await expect.poll(registeredBundle, PATIENT).toContain("CERTIFICATE");
  },
);
