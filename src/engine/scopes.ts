import { LRUCache } from "lru-cache";
import type { PluginScope } from "../admission/scope.ts";
import { nowMs } from "../base/clock.ts";
import { indexId } from "../plan/indexes.ts";
import type { PolicyCode } from "../plan/spec.ts";
import type { Plugin } from "../sdk/plugin.ts";
import type { ClusterCalls } from "../services/cluster-calls.ts";
import { createViews } from "../services/views.ts";
import { createWriters } from "../services/writers.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import { createCached } from "../services/lookups.ts";

const REPEAT_AFTER_MS = 10 * 60_000;
const MAX_REMEMBERED_REPORTS = 256;

/** One thread's way to the cluster. It outlives every plan. */
export interface Surroundings {
  readonly reader: SnapshotReader;
  readonly calls: ClusterCalls;
  readonly onReport: (policy: string, message: string) => void;
  /** The cluster never changes, so a plugin has nothing to wait for. */
  readonly isStill?: boolean;
}

/** Whatever a live call has just seen or written, the snapshot that the plugin reads next is no older than it could be. */
function catchingUp({ calls, reader }: Surroundings): ClusterCalls {
  const caughtUp = <T>(call: Promise<T>) => call.finally(() => reader.catchUp());
  return {
    get: (...args) => caughtUp(calls.get(...args)),
    list: (...args) => caughtUp(calls.list(...args)),
    write: (...args) => caughtUp(calls.write(...args)),
    reviewAccess: (...args) => calls.reviewAccess(...args),
    discover: (...args) => calls.discover(...args),
    recall: (...args) => calls.recall(...args),
    remember: (...args) => calls.remember(...args),
  };
}

async function waitFor<T>(
  reader: SnapshotReader,
  probe: () => T | undefined,
  timeoutMs: number,
): Promise<T | undefined> {
  const untilMs = nowMs() + timeoutMs;
  for (reader.catchUp(); ; await reader.nextChange(untilMs - nowMs())) {
    const value = probe();
    if (value !== undefined || nowMs() >= untilMs) return value;
  }
}

function undeclaredAccess(): never {
  throw new Error("a plugin must set authorizes: true to use can and access");
}

/** Gives a plugin what it has declared, and no more. */
export function scopeOf(
  policy: PolicyCode,
  plugin: Plugin,
  surroundings: Surroundings,
  access: PluginScope["access"] = undeclaredAccess,
): PluginScope {
  const { reader, onReport, isStill } = surroundings;
  const calls = catchingUp(surroundings);
  const cluster = createViews(plugin.reads ?? {}, reader, calls, (alias, name) => indexId(policy, plugin, alias, name));
  let reported: LRUCache<string, true> | undefined;
  return {
    cluster,
    derive: reader.dependencies.createMemo(cluster),
    access: plugin.authorizes ? access : undeclaredAccess,
    writers: (mayWrite) => createWriters(policy.name, plugin.writes ?? {}, calls, mayWrite),
    waitFor: (probe, timeoutMs) => waitFor(reader, probe, isStill ? 0 : timeoutMs),
    discover: (group) => calls.discover(group),
    cached: createCached(policy.key, calls),
    report(message) {
      reported ??= new LRUCache({ max: MAX_REMEMBERED_REPORTS, ttl: REPEAT_AFTER_MS });
      if (reported.has(message)) return;
      reported.set(message, true);
      onReport(policy.name, message);
    },
  };
}
