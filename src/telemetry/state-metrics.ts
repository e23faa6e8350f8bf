import { Gauge, type Registry } from "prom-client";
import { indexLabel } from "../plan/indexes.ts";
import type { SnapshotReport } from "../services/mirror.ts";
import { isUsable } from "../snapshot/layout.ts";

/** The gateway as it stands at a scrape. */
export interface GatewayState {
  readonly ready: boolean;
  readonly leading: boolean;
  readonly planVersion: number | undefined;
  readonly isPlanShared: boolean | undefined;
  readonly workers: number;
  readonly queuedRequests: number;
  readonly queuedBytes: number;
  readonly connections: number;
  readonly certificateExpiry: Date | undefined;
  readonly snapshot: SnapshotReport | undefined;
}

type Table = SnapshotReport["tables"][number];

export function registerStateMetrics(registry: Registry, state: () => GatewayState): void {
  const gauge = (name: string, help: string, value: (state: GatewayState) => number | boolean | undefined) =>
    new Gauge({
      name,
      help,
      registers: [registry],
      collect() {
        const now = value(state());
        if (now === undefined) this.remove();
        else this.set(Number(now));
      },
    });
  const tableGauge = (name: string, help: string, value: (table: Table) => number | boolean) =>
    new Gauge({
      name,
      help,
      labelNames: ["resource"],
      registers: [registry],
      collect() {
        this.reset();
        for (const table of state().snapshot?.tables ?? [])
          this.set({ resource: table.resource }, Number(value(table)));
      },
    });

  const indexGauge = (name: string, help: string, value: (index: Table["indexes"][number]) => number | boolean) =>
    new Gauge({
      name,
      help,
      labelNames: ["resource", "index"],
      registers: [registry],
      collect() {
        this.reset();
        for (const { resource, indexes } of state().snapshot?.tables ?? [])
          for (const index of indexes) this.set({ resource, index: indexLabel(index.id) }, Number(value(index)));
      },
    });

  gauge("sluice_ready", "1 while /readyz answers 200.", ({ ready }) => ready);
  gauge("sluice_leader", "1 while this replica holds the Lease.", ({ leading }) => leading);
  gauge("sluice_plan_version", "Grows with each plan that is put into force.", ({ planVersion }) => planVersion);
  gauge("sluice_plan_shared", "0 while another replica holds other policies.", ({ isPlanShared }) => isPlanShared);
  gauge("sluice_workers", "Workers that can take a review.", ({ workers }) => workers);
  gauge("sluice_queued_requests", "Reviews in the pool, waiting or running.", ({ queuedRequests }) => queuedRequests);
  gauge("sluice_queued_bytes", "Memory that their bodies take.", ({ queuedBytes }) => queuedBytes);
  gauge("sluice_connections", "Open connections to the TLS front.", ({ connections }) => connections);
  gauge(
    "sluice_certificate_expiry_timestamp_seconds",
    "When the serving certificate expires.",
    ({ certificateExpiry }) => certificateExpiry && certificateExpiry.getTime() / 1000,
  );
  gauge("sluice_snapshot_bytes", "Size of the objects in the snapshot.", ({ snapshot }) => snapshot?.bytes.live);
  gauge(
    "sluice_snapshot_resident_bytes",
    "Shared memory that the snapshot takes.",
    ({ snapshot }) => snapshot?.bytes.resident,
  );
  tableGauge("sluice_snapshot_objects", "Objects in the snapshot.", ({ objects }) => objects);
  tableGauge(
    "sluice_snapshot_age_seconds",
    "Time since the API server last confirmed a kind.",
    ({ ageSeconds }) => ageSeconds,
  );
  tableGauge("sluice_snapshot_usable", "0 while a kind is syncing, forbidden, stale or full.", ({ status }) =>
    isUsable(status),
  );
  tableGauge(
    "sluice_snapshot_absent",
    "1 while the cluster does not serve a kind.",
    ({ status }) => status === "absent",
  );
  tableGauge(
    "sluice_snapshot_forbidden",
    "1 while Sluice may not read a kind.",
    ({ status }) => status === "forbidden",
  );
  tableGauge("sluice_snapshot_oversized_objects", "Objects that are too large to be read.", ({ tooLarge }) => tooLarge);
  indexGauge(
    "sluice_snapshot_index_usable",
    "0 while an index is being built or is broken.",
    (it) => it.status === "ready",
  );
  indexGauge("sluice_snapshot_unindexed_objects", "Objects that an index could not key.", ({ leftOut }) => leftOut);
}
