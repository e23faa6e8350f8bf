// What another process uses, from Linux's /proc.
import { readFileSync } from "node:fs";
import { InputError } from "../src/base/errors.ts";

/** USER_HZ is 100 on every architecture that Node runs on. */
const TICK_US = 10_000;
const FLAT_GROWTH = 0.1;

export function requireLinux(): void {
  if (process.platform !== "linux") throw new InputError("this benchmark reads CPU time and memory from Linux's /proc");
}

function microsIn(path: string): number {
  const stat = readFileSync(path, "utf8");
  const [user, system] = stat
    .slice(stat.lastIndexOf(")") + 2)
    .split(" ")
    .slice(11, 13);
  return (Number(user) + Number(system)) * TICK_US;
}

export const cpuOf = (pid: number) => ({
  totalUs: microsIn(`/proc/${pid}/stat`),
  mainThreadUs: microsIn(`/proc/${pid}/task/${pid}/stat`),
});

const statusMiB = (pid: number, field: string) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

export const residentMiB = (pid: number) => statusMiB(pid, "VmRSS");
/** The most that has been resident since the process began. */
export const peakMiB = (pid: number) => statusMiB(pid, "VmHWM");

/** The client ports of connections to a port, with those closed in the last minute, which the kernel still lists. */
export function clientPortsOf(port: number): Set<number> {
  const sockets = readFileSync("/proc/net/tcp", "utf8").matchAll(/^ *\d+: \w+:(\w+) \w+:(\w+)/gm);
  const ends = [...sockets].map((match) => match.slice(1).map((hex) => parseInt(hex, 16)));
  return new Set(ends.flatMap((pair) => (pair.includes(port) ? pair.filter((end) => end !== port && end > 0) : [])));
}

/** Peaks are compared, as a heap rises and falls. The first third is left out, as heaps and caches fill then. */
export function memoryTrend(samplesMiB: readonly number[]) {
  const third = samplesMiB.length / 3;
  const [middleMiB, lastMiB] = [1, 2].map((at) => Math.max(...samplesMiB.slice(at * third, (at + 1) * third)));
  const growth = lastMiB! / middleMiB! - 1;
  return { firstMiB: samplesMiB[0], middleMiB, lastMiB, growth, isFlat: growth <= FLAT_GROWTH };
}
