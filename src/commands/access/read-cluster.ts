import type { Cluster, Read, Reads } from "../../sdk/reads.ts";
import type { ClusterSource } from "../../cluster/api.ts";
import { Mirror } from "../../services/mirror.ts";
import { openSource, type SourceFlags } from "../../services/open-source.ts";
import { createViews } from "../../services/views.ts";
import { InputError } from "../../base/errors.ts";
import { createLogger } from "../../base/log.ts";
import { declaredReads } from "../../plan/declaration.ts";
import { functionsById, indexesOf } from "../../plan/indexes.ts";
import { createSnapshotMemory } from "../../snapshot/memory.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";

const SNAPSHOT_BYTES = 2 ** 30;
const MAX_STALE_SECONDS = 120;

/** Calls `use` with the views that a plugin with these reads would get. */
export async function readCluster<R extends Reads>(
  flags: SourceFlags,
  reads: R,
  use: (cluster: Cluster<R>, source: ClusterSource) => void | Promise<void>,
): Promise<void> {
  const log = createLogger("silent");
  const source = await openSource(flags, log);
  const running = new AbortController();
  try {
    // A watch would retry a server that is down or a login that is refused. One plain call fails at once.
    await source.discover("").catch((error: Error) => {
      throw new InputError(`the cluster cannot be read: ${error.message}`, { cause: error });
    });
    const declared = Object.values<Read>(reads);
    const memory = createSnapshotMemory(SNAPSHOT_BYTES);
    const mirror = new Mirror(memory, {
      source,
      log,
      maxStaleSeconds: MAX_STALE_SECONDS,
      signal: running.signal,
    });
    const indexes = declared.flatMap((read) => indexesOf(read, (name) => name));
    mirror.hold(
      declared.flatMap((read) => declaredReads(read)),
      functionsById(indexes),
    );
    await mirror.synced();
    const reader = new SnapshotReader(memory, 0);
    await use(createViews(reads, reader, mirror), source);
  } finally {
    running.abort();
    await source.close();
  }
}
