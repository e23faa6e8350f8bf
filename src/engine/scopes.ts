import { LRUCache } from "lru-cache";
import type { Chain } from "../admission/chain.ts";
import type { NamedPlugin } from "../admission/rules.ts";
import type { PluginScope } from "../admission/scope.ts";
import { nowMs } from "../base/clock.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import { createAccess } from "../services/access.ts";
import type { ClusterCalls } from "../services/cluster-calls.ts";
import { namespaceLabels } from "../plan/needs.ts";
import { createViews } from "../services/views.ts";
import { createWriters } from "../services/writers.ts";

const REPEAT_AFTER_MS = 10 * 60_000;

export interface ChainSurroundings {
  readonly reader: SnapshotReader;
  readonly calls: ClusterCalls;
  /** False where `can` is judged from the snapshot. */
  readonly askApiServer: boolean;
  readonly onReport: (plugin: string, message: string) => void;
  readonly onError: Chain["onError"];
}

/** Whatever a live call has just seen or written, the snapshot that the plugin reads next is no older than it could be. */
function catchingUp(calls: ClusterCalls, reader: SnapshotReader): ClusterCalls {
  const caughtUp = <T>(call: Promise<T>) => call.finally(() => reader.catchUp());
  return {
    get: (...args) => caughtUp(calls.get(...args)),
    list: (...args) => caughtUp(calls.list(...args)),
    write: (...args) => caughtUp(calls.write(...args)),
    reviewAccess: (...args) => calls.reviewAccess(...args),
    discover: (...args) => calls.discover(...args),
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

/** Gives each plugin its way to the cluster. */
export function linkChain(plugins: readonly NamedPlugin[], surroundings: ChainSurroundings): Chain {
  const { reader, askApiServer, onReport, onError } = surroundings;
  const calls = catchingUp(surroundings.calls, reader);
  const access = createAccess(reader, calls, askApiServer);
  const reported = new LRUCache<string, true>({ max: 256, ttl: REPEAT_AFTER_MS });

  const scopeOf = ({ name, plugin }: NamedPlugin): PluginScope => {
    const cluster = createViews(plugin.reads ?? {}, reader, calls);
    return {
      cluster,
      derive: reader.dependencies.createMemo(cluster),
      access: plugin.authorizes ? access : undeclaredAccess,
      writers: (mayWrite) => createWriters(name, plugin.writes ?? {}, calls, mayWrite),
      waitFor: (probe, timeoutMs) => waitFor(reader, probe, timeoutMs),
      discover: (group) => calls.discover(group),
      report(message) {
        if (reported.has(name + message)) return;
        reported.set(name + message, true);
        onReport(name, message);
      },
    };
  };

  const { namespaces } = createViews({ namespaces: namespaceLabels }, reader, calls);
  return {
    links: plugins.map((it) => ({ ...it, scope: scopeOf(it) })),
    namespace: (name) => namespaces.get(name),
    onError,
  };
}
