// CRDs that Sluice makes by itself where they are missing. An installer would also replace or delete them.
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { isApiError } from "../kube/api-error.ts";
import type { Permission } from "../sdk/plugin.ts";

export const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;

export const definitionPermission = (resourceNames: readonly string[]): Permission => ({
  apiGroups: ["apiextensions.k8s.io"],
  resources: ["customresourcedefinitions"],
  resourceNames,
  verbs: ["create", "get", "patch"],
});

export async function supplyDefinitions(client: ApiClient, crds: readonly { metadata: { name?: string } }[]) {
  for (const body of crds) {
    const path = `${CRDS}/${body.metadata.name}`;
    // RBAC can hold an apply to a name, which it cannot do for a POST.
    if (!(await ifPresent(client.call("GET", path))))
      await client.call("PATCH", `${path}?fieldManager=sluice`, { body, contentType: "application/apply-patch+yaml" });
  }
}

/** Tries until it is done. Replicas may do so at the same time. */
export async function keepSupplying(what: string, supply: () => Promise<void>, log: Logger, signal: AbortSignal) {
  const report = failureReporter(log, `cannot supply ${what}`);
  for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(waitMs * 2, LAST_RETRY_MS)) {
    try {
      return await supply();
    } catch (error) {
      // A new CRD takes a moment to be served.
      if (waitMs > FIRST_RETRY_MS || !isApiError(error, 404)) report(error);
      await pause(waitMs, signal);
    }
  }
}
