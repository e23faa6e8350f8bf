import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { suspendLease } from "../cluster/lease.ts";
import { configurationPath, PHASES } from "./configurations.ts";

/** Time enough to delete the replicas. After an uninstall that is given up, they register again. */
const SUSPEND_SECONDS = 300;

/** Deletes both configurations. While replicas run, name their Lease, or its holder puts the configurations back. */
export async function removeRegistration(
  client: ApiClient,
  lease?: { namespace: string; name: string },
): Promise<void> {
  if (lease) await suspendLease({ client, ...lease }, SUSPEND_SECONDS);
  await Promise.all(PHASES.map((phase) => ifPresent(client.call("DELETE", configurationPath(phase)))));
}
