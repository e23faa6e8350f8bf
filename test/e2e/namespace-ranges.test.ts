import { afterAll, beforeAll, expect, test } from "vitest";
import { MCS, UID_RANGE } from "../../src/plugins/openshift/scc/allocation.ts";
import { startCluster } from "../support/cluster.ts";
import { startGateway } from "../support/gateway.ts";
import { namespace } from "../support/plugins.ts";

const BLOCKS = 40;
const NAMESPACES = "/api/v1/namespaces";

let cluster;
const gateways = [];

/** Each has a Lease of its own, so that all of them act as the holder at once. */
async function startHolder() {
  const plugin = {
    name: "security.openshift.io/NamespaceSecurityAllocation",
    config: { uidAllocatorRange: `5000-${5000 + BLOCKS * 100 - 1}/100` },
  };
  const config = { plugins: [plugin], lease: { name: `holder-${gateways.length}` } };
  gateways.push(await startGateway({ config, kubeconfig: cluster.kubeconfig, args: ["--namespace", "default"] }));
  return gateways.at(-1);
}

const create = (name, annotations?) => cluster.request("POST", NAMESPACES, namespace(name, { annotations }));

async function allotted(key = UID_RANGE) {
  const { items } = (await cluster.request("GET", NAMESPACES)).body;
  return Object.fromEntries(items.map(({ metadata }) => [metadata.name, metadata.annotations?.[key]]));
}

const distinct = async (key?) => new Set(Object.values(await allotted(key)).filter(Boolean)).size;

beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(async () => {
  await Promise.all(gateways.map((gateway) => gateway.stop()));
  await cluster?.stop();
});

test("overlapping holders and a restart give no block twice, and a full pool is reported until a block is freed", async () => {
  await create("by-hand", { [UID_RANGE]: "5200/100", [MCS]: "s0:c700,c1" });
  const holders = [await startHolder(), await startHolder()];
  for (let at = 0; at < 25; at++) await create(`first-${at}`);
  await expect.poll(distinct).toBe(30);
  const before = await allotted();
  expect(before["by-hand"]).toBe("5200/100");

  await Promise.all(holders.map((holder) => holder.stop("SIGKILL")));
  for (let at = 0; at < 10; at++) await create(`second-${at}`);
  const restarted = await startHolder();
  await expect.poll(distinct).toBe(BLOCKS);
  expect([await allotted(), await distinct(MCS)]).toMatchObject([before, BLOCKS]);

  await create("late");
  await expect.poll(restarted.logs).toContain("blocks of ids are in use, so namespace late gets none");
  const { body: leaving } = await cluster.request("DELETE", `${NAMESPACES}/first-7`);
  await cluster.request("PUT", `${NAMESPACES}/first-7/finalize`, { ...leaving, spec: { finalizers: [] } });
  await expect.poll(async () => (await allotted()).late).toBe(before["first-7"]);
});
