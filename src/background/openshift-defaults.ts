// OpenShift's CRDs and default SCCs on other clusters. Sluice creates them itself, and only once, since whatever an
// installer applies it also resets on an upgrade and deletes on an uninstall.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { readObjects, type SourceObject } from "../documents/objects.ts";
import { isApiError } from "../kube/api-error.ts";
import type { Permission } from "../sdk/plugin.ts";

export const SCC_PLUGIN = "security.openshift.io/SecurityContextConstraint";

export const needsOpenshiftDefaults = (profiles: readonly string[], policies: readonly { name: string }[]) =>
  profiles.includes("openshift") || policies.some(({ name }) => name === SCC_PLUGIN);

/** An installation asks for the defaults by having this ClusterRole. */
export const DEFAULTS_ROLE = "sluice:openshift-defaults";

const ROLE = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${DEFAULTS_ROLE}`;
const CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions";
const SCCS = "/apis/security.openshift.io/v1/securitycontextconstraints";
const SCC_CRD = `${CRDS}/securitycontextconstraints.security.openshift.io`;

/** On the SCCs' CRD, which lasts as long as they do. A default that is deleted afterwards stays deleted. */
const SUPPLIED = "sluice.internal/default-sccs";

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 10_000;

type Shipped = SourceObject["value"];

export async function openshiftObjects(): Promise<Record<"crds" | "sccs" | "rbac", Shipped[]>> {
  const root = dirname(createRequire(import.meta.url).resolve("sluice-gateway/package.json"));
  const { objects, faults } = await readObjects(join(root, "deploy", "openshift"));
  if (faults[0]) throw faults[0];
  const inGroup = (group: string) =>
    objects.map(({ value }) => value).filter(({ apiVersion }) => apiVersion === `${group}/v1`);
  return {
    crds: inGroup("apiextensions.k8s.io"),
    sccs: inGroup("security.openshift.io"),
    rbac: inGroup("rbac.authorization.k8s.io"),
  };
}

export const DEFAULTS_PERMISSIONS: readonly Permission[] = [
  {
    apiGroups: ["rbac.authorization.k8s.io"],
    resources: ["clusterroles"],
    resourceNames: [DEFAULTS_ROLE],
    verbs: ["get"],
  },
  {
    apiGroups: ["apiextensions.k8s.io"],
    resources: ["customresourcedefinitions"],
    resourceNames: [
      "clusterresourcequotas.quota.openshift.io",
      "rolebindingrestrictions.authorization.openshift.io",
      "securitycontextconstraints.security.openshift.io",
    ],
    verbs: ["create", "get", "patch"],
  },
  { apiGroups: ["security.openshift.io"], resources: ["securitycontextconstraints"], verbs: ["create"] },
];

const unless = (code: number) => (error: unknown) => {
  if (!isApiError(error, code)) throw error;
};

async function supply(client: ApiClient, log: Logger): Promise<void> {
  if (!(await ifPresent(client.call("GET", ROLE)).catch(unless(403)))) return;
  const { crds, sccs } = await openshiftObjects();
  for (const body of crds) {
    const path = `${CRDS}/${body.metadata.name}`;
    // RBAC can hold an apply to a name, which it cannot do for a POST.
    if (!(await ifPresent(client.call("GET", path))))
      await client.call("PATCH", `${path}?fieldManager=sluice`, { body, contentType: "application/apply-patch+yaml" });
  }
  if ((await client.call("GET", SCC_CRD)).metadata.annotations?.[SUPPLIED]) return;
  for (const body of sccs) await client.call("POST", SCCS, { body }).catch(unless(409));
  await client.call("PATCH", SCC_CRD, { body: { metadata: { annotations: { [SUPPLIED]: "supplied" } } } });
  log.info("supplied OpenShift's default SCCs");
}

/** Tries until it is done. Replicas may do so at the same time. */
export async function supplyOpenshiftDefaults(client: ApiClient, log: Logger, signal: AbortSignal): Promise<void> {
  const report = failureReporter(log, "cannot supply OpenShift's defaults");
  for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(waitMs * 2, LAST_RETRY_MS)) {
    try {
      return await supply(client, log);
    } catch (error) {
      // A new CRD takes a moment to be served.
      if (waitMs > FIRST_RETRY_MS || !isApiError(error, 404)) report(error);
      await pause(waitMs, signal);
    }
  }
}
