// OpenShift's CRDs and default SCCs on other clusters. Sluice creates them itself, and only once, since whatever an
// installer applies it also resets on an upgrade and deletes on an uninstall.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Logger } from "../base/log.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { readObjects, type SourceObject } from "../documents/objects.ts";
import { isApiError } from "../kube/api-error.ts";
import type { Permission } from "../sdk/plugin.ts";
import { CRDS, definitionPermission, keepSupplying, supplyDefinitions } from "./supply.ts";

export const SCC_PLUGIN = "security.openshift.io/SecurityContextConstraint";

export const needsOpenshiftDefaults = (profiles: readonly string[], policies: readonly { name: string }[]) =>
  profiles.includes("openshift") || policies.some(({ name }) => name === SCC_PLUGIN);

/** An installation asks for the defaults by having this ClusterRole. */
export const DEFAULTS_ROLE = "sluice:openshift-defaults";

const ROLE = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${DEFAULTS_ROLE}`;
const SCCS = "/apis/security.openshift.io/v1/securitycontextconstraints";
const SCC_CRD = `${CRDS}/securitycontextconstraints.security.openshift.io`;

/** On the SCCs' CRD, which lasts as long as they do. A default that is deleted afterwards stays deleted. */
const SUPPLIED = "sluice.internal/default-sccs";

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
  definitionPermission([
    "clusterresourcequotas.quota.openshift.io",
    "rolebindingrestrictions.authorization.openshift.io",
    "securitycontextconstraints.security.openshift.io",
  ]),
  { apiGroups: ["security.openshift.io"], resources: ["securitycontextconstraints"], verbs: ["create"] },
];

const unless = (code: number) => (error: unknown) => {
  if (!isApiError(error, code)) throw error;
};

async function supply(client: ApiClient, log: Logger): Promise<void> {
  if (!(await ifPresent(client.call("GET", ROLE)).catch(unless(403)))) return;
  const { crds, sccs } = await openshiftObjects();
  await supplyDefinitions(client, crds);
  if ((await client.call("GET", SCC_CRD)).metadata.annotations?.[SUPPLIED]) return;
  for (const body of sccs) await client.call("POST", SCCS, { body }).catch(unless(409));
  await client.call("PATCH", SCC_CRD, { body: { metadata: { annotations: { [SUPPLIED]: "supplied" } } } });
  log.info("supplied OpenShift's default SCCs");
}

export const supplyOpenshiftDefaults = (client: ApiClient, log: Logger, signal: AbortSignal) =>
  keepSupplying("OpenShift's defaults", () => supply(client, log), log, signal);
