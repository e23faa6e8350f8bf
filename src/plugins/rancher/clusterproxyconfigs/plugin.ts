import { definePlugin, Refusal, type Read } from "../../../sdk/index.ts";
import { reservationReads, Reservations, reservationWrites } from "../../reservations.ts";
import { managementKind } from "../rbac/kinds.ts";
import { management, rancherRule } from "../rules.ts";

const holders: Read = { ...managementKind("ClusterProxyConfig"), fields: [] };
const reads = { ...reservationReads, holders };

const places = new Reservations("proxy-config", ({ metadata }) => metadata.namespace ?? "");

export default definePlugin<typeof reads, typeof reservationWrites>({
  rules: [rancherRule(management(holders.resource), "validate", ["CREATE"], { scope: "Namespaced" })],
  reads,
  writes: reservationWrites,
  controller: places.controller(),

  async validate({ namespace = "", object }, context) {
    const second = (rival: string) =>
      new Refusal(`a cluster has one ClusterProxyConfig at most, and ${namespace} has ${rival}`, 409);
    // Read live: the verdict rests on an absence, and such requests are rare.
    const checkNone = async () => {
      const [existing] = await context.cluster.holders.fetchList({ namespace, limit: 1 });
      if (existing) throw second(existing.metadata.name);
    };
    await checkNone();
    if (!(await places.take(context, namespace, object))) throw second("one on its way");
    await checkNone();
  },
});
