import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { startCluster } from "../../harness/cluster.ts";
import { oldProject, serveOld, ticket } from "../upgrade/support.ts";

const MAPS = "/api/v1/namespaces/shop/configmaps";
const SECRET = "/api/v1/namespaces/default/secrets/sluice-tls";

test("the certificate Secret, config and plugins of 0.1.0 work in a cluster", async () => {
  const path = oldProject();
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  await cluster.kubectl(["create", "-f", path("state.yaml"), "-f", path("secret.json")]);
  const get = async (place) => (await cluster.request("GET", place)).body;
  const stored = await get(SECRET);
  expect(stored.data).toEqual(JSON.parse(readFileSync(path("secret.json"), "utf8")).data);

  const { kubeconfig } = cluster;
  await serveOld(path, { kubeconfig, register: true, args: ["--cert-secret", "default/sluice-tls"] });
  const book = async (name, data, query = "") =>
    (await cluster.request("POST", MAPS + query, ticket(name, data), { as: "dana" })).body;
  await expect.poll(() => book("many", { seats: "9" }, "?dryRun=All")).toMatchObject({ code: 422 });
  await expect
    .poll(() => book("box", {}, "?dryRun=All"))
    .toMatchObject({ metadata: { annotations: { buyer: "dana" } } });

  // The hook writes a receipt, and the controller then updates and patches it.
  expect(await book("box", { row: "box" })).toMatchObject({ kind: "ConfigMap" });
  await expect
    .poll(() => get(`${MAPS}/receipt-box`))
    .toMatchObject({ metadata: { labels: { stamped: "yes" } }, data: { seats: "1", note: "x,y true shop" } });
  expect(await book("box", {})).toMatchObject({ code: 409, message: expect.stringContaining("this ticket is sold") });
  await cluster.request("DELETE", `${MAPS}/box`, undefined, { as: "dana" });
  expect(await get(`${MAPS}/receipt-box`)).toMatchObject({ code: 404 });

  const webhooks = async () =>
    (await get("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/sluice")).webhooks;
  const resources = async () => (await webhooks()).flatMap(({ rules = [] }) => rules.flatMap((it) => it.resources));
  expect(await resources()).not.toContain("pods/exec");
  await cluster.request("POST", MAPS, { metadata: { name: "no-shells" } });
  await expect.poll(resources).toContain("pods/exec");

  for (const { clientConfig } of await webhooks()) expect(clientConfig.caBundle).toBe(stored.data["ca.crt"]);
  expect((await get(SECRET)).data).toMatchObject(stored.data);
});
