// security.openshift.io/NamespaceSecurityAllocation: gives each namespace the ids and the SELinux level that SCCs use.
import { definePlugin, parsePluginConfig, type Plugin } from "../../../sdk/index.ts";
import { isRealOpenShift } from "../real-openshift.ts";
import { allocate, isAnyWaiting, reads, writes } from "./allocate.ts";
import { Pool, poolSchema } from "./pool.ts";
import { ALLOCATE } from "./right.ts";

export default function namespaceRanges(config: unknown): Plugin {
  const pool = new Pool(parsePluginConfig(poolSchema, config ?? {}));
  return definePlugin({
    rules: [],
    reads,
    writes,
    permissions: [{ apiGroups: [ALLOCATE.group], resources: [ALLOCATE.resource], verbs: [ALLOCATE.verb] }],
    // One key, since all namespaces share one ledger, and a batch of them one write to it.
    controller: {
      intervalSeconds: 10,
      async reconcile(context) {
        if (!isAnyWaiting(context) || (await isRealOpenShift(context))) return;
        await allocate(context, pool);
      },
    },
  });
}
