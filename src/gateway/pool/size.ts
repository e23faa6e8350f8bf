import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";

/** One front thread keeps about this many busy with costly plugins; past that, add replicas. */
const MAX_DEFAULT_WORKERS = 4;

/** Node 20 counts the host's CPUs, whatever the container may use of them. */
function cpuQuota(cgroup: string): number {
  const read = (name: string) =>
    existsSync(join(cgroup, name)) ? readFileSync(join(cgroup, name), "utf8") : undefined;
  const [quota, period] = read("cpu.max")?.split(" ") ?? [read("cpu/cpu.cfs_quota_us"), read("cpu/cpu.cfs_period_us")];
  const cpus = Number(quota) / Number(period);
  return cpus > 0 ? cpus : Infinity;
}

/** One CPU is left to the front. */
export function defaultWorkers(cgroup = "/sys/fs/cgroup", hostCpus = availableParallelism()): number {
  return Math.max(1, Math.min(MAX_DEFAULT_WORKERS, Math.ceil(Math.min(hostCpus, cpuQuota(cgroup))) - 1));
}
