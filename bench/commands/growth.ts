import { Argument, Command } from "commander";
import { wholeNumber } from "../../src/commands/flags.ts";
import * as flag from "../flags.ts";
import { growChanges } from "../growth/changes.ts";
import { growChurn } from "../growth/churn.ts";
import type { GrowthFlags } from "../growth/flags.ts";
import { growReload } from "../growth/reload.ts";
import { growRoleBindings } from "../growth/role-bindings.ts";
import { growSize } from "../growth/size.ts";
import { growSnapshot } from "../growth/snapshot.ts";
import { growWorkers } from "../growth/workers.ts";
import { Report } from "../report/report.ts";
import { requireLinux } from "../usage.ts";

const PARTS = {
  workers: growWorkers,
  size: growSize,
  snapshot: growSnapshot,
  changes: growChanges,
  churn: growChurn,
  reload: growReload,
  rolebindings: growRoleBindings,
};

const objectCount = wholeNumber(10, 500_000);

export const growthCommand = new Command("growth")
  .description("how cost and memory grow with workers, review size, snapshot size and change")
  .addArgument(
    new Argument("[parts...]", "which to run")
      .choices(Object.keys(PARTS))
      .default(["workers", "size", "snapshot", "changes"], "all but churn, reload and rolebindings"),
  )
  .option("--round-seconds <s>", "workers, size, snapshot: one round of a CPU measurement", flag.seconds, 0.75)
  .option("--worker-counts <list>", "workers", flag.listOf(flag.workerCount), [1, 2, 4])
  .option("--kilobytes <list>", "size: of a review", flag.listOf(flag.positiveNumber(3000)), [6, 60, 600])
  .option("--objects <list>", "snapshot", flag.listOf(objectCount), [1000, 10_000, 100_000])
  .option("--cluster-objects <n>", "changes, churn: ConfigMaps of 2 KB", objectCount, 10_000)
  .option("--reload-objects <n>", "reload: ConfigMaps of 2 KB", objectCount, 100_000)
  .option("--role-bindings <n>", "rolebindings", objectCount, 300_000)
  .option("--changes <n>", "changes, churn: each second", wholeNumber(100, 20_000), 1000)
  .option("--rate <n>", "changes, churn, reload: reviews per second", flag.rate, 500)
  .option("--seconds <s>", "changes, rolebindings: each phase", flag.seconds, 10)
  .option("--churn-seconds <s>", "churn", flag.seconds, 600)
  .action(async (parts: (keyof typeof PARTS)[], flags: GrowthFlags) => {
    requireLinux();
    for (const part of parts) await PARTS[part](new Report(flags.out, `growth-${part}`), flags);
  });
