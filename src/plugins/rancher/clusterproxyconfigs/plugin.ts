import { definePlugin, Refusal, type Read, type Site } from "../../../sdk/index.ts";
import { Reservations, type ReservationReads, type ReservationWrites } from "../../reservations.ts";
import { managementKind } from "../rbac/kinds.ts";
import { management, rancherRule } from "../rules.ts";

const holders: Read = { ...managementKind("ClusterProxyConfig"), fields: [] };

type Reads = ReservationReads & { holders: Read };

export default (config: unknown, site: Site) => {
  if (config !== undefined) throw new Error("it takes no config");
  const places = new Reservations(site, "proxy-config", ({ metadata }) => metadata.namespace ?? "");
  return definePlugin<Reads, ReservationWrites>({
    rules: [rancherRule(management(holders.resource), "validate", ["CREATE"], { scope: "Namespaced" })],
    reads: { ...places.reads, holders },
    writes: places.writes,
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
};
