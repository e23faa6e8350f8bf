import { measureCosts } from "../cost.ts";
import { Client } from "../generator/client.ts";
import { runFlatOut } from "../generator/flat-out.ts";
import { announce } from "../report/progress.ts";
import type { Report } from "../report/report.ts";
import { engineOf, startGateway } from "../servers/gateway.ts";
import { residentMiB } from "../usage.ts";
import { benchPlugin } from "../workloads/pod-policy.ts";
import { type Spread, tenantCases, tenantState } from "../workloads/tenants.ts";
import type { GrowthFlags } from "./flags.ts";

/** Several, since the noise in a process's memory is then divided among them. */
const FURTHER_WORKERS = 4;
const LOAD_ROUNDS = 3;

/** Its memory once ready, and again once reviews of every tenant have filled the workers' caches. */
async function startLoaded(objects: number, workers: number, roundSeconds: number) {
  announce(`${objects} objects, workers: ${workers}`);
  const config = { plugins: [benchPlugin("tenancy")] };
  const gateway = await startGateway({ config, state: tenantState(objects), workers });
  const idleMiB = residentMiB(gateway.pid);
  const client = new Client(gateway.target("/validate"), tenantCases(objects, "even"));
  await runFlatOut(client, LOAD_ROUNDS * roundSeconds, "filling the caches");
  client.close();
  return { gateway, idleMiB, busyMiB: residentMiB(gateway.pid) };
}

async function measureSize(objects: number, roundSeconds: number) {
  const many = await startLoaded(objects, 1 + FURTHER_WORKERS, roundSeconds);
  await many.gateway.stop();
  const { gateway, idleMiB, busyMiB } = await startLoaded(objects, 1, roundSeconds);
  const figures = {
    objects,
    readySeconds: gateway.readyMs / 1000,
    snapshotMiB: (await gateway.metrics())("sluice_snapshot_bytes") / 2 ** 20,
    busyMiB,
    furtherIdleMiB: (many.idleMiB - idleMiB) / FURTHER_WORKERS,
    furtherBusyMiB: (many.busyMiB - busyMiB) / FURTHER_WORKERS,
  };
  return { gateway, figures };
}

export async function growSnapshot(report: Report, flags: GrowthFlags): Promise<void> {
  const sizes: Awaited<ReturnType<typeof measureSize>>[] = [];
  for (const objects of flags.objects) sizes.push(await measureSize(objects, flags.roundSeconds));
  function costsOf(spread: Spread) {
    const subjects = sizes.map(({ gateway, figures: { objects } }) => ({
      ...engineOf(`${objects} objects, ${spread}`, gateway, "validate"),
      cases: tenantCases(objects, spread),
    }));
    return measureCosts(subjects, flags.roundSeconds);
  }
  const [skewed, even] = [await costsOf("skewed"), await costsOf("even")];
  await Promise.all(sizes.map(({ gateway }) => gateway.stop()));
  const rows = sizes.map(({ figures }, at) => ({ ...figures, skewed: skewed[at]!, even: even[at]! }));
  report.table("Snapshot size: start and memory, from a state file", rows, {
    objects: ({ objects }) => objects,
    "ready s": ({ readySeconds }) => readySeconds,
    "snapshot MiB": ({ snapshotMiB }) => snapshotMiB,
    "MiB with one worker": ({ busyMiB }) => busyMiB,
    "each further worker, idle": ({ furtherIdleMiB }) => furtherIdleMiB,
    "after load": ({ furtherBusyMiB }) => furtherBusyMiB,
  });
  report.table("Snapshot size: CPU per review, with tenants drawn by Zipf's law and evenly", rows, {
    objects: ({ objects }) => objects,
    "Zipf µs": ({ skewed }) => skewed.cpuUs,
    "Zipf x first": ({ skewed }) => skewed.multiple,
    "even µs": ({ even }) => even.cpuUs,
    "even x first": ({ even }) => even.multiple,
  });
  report.save({ flags, rows });
}
