// The CRDs of Kyverno's kinds, for a cluster that has none. The guard checks a spec, so they need not describe it.
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { isApiError } from "../kube/api-error.ts";
import { EXCEPTION, OBJECT_KINDS, type FollowedKind } from "../plan/objects/kinds.ts";
import { supplyDefinitions } from "./supply.ts";

/** An installation asks for them by having this ClusterRole. */
export const DEFINITIONS_ROLE = "sluice:policy-crds";

/** As in Kyverno's own, so that either can take the other's place. */
const STORED_VERSION = "v1beta1";

const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const column = (name: string, type: string, jsonPath: string) => ({ name, type, jsonPath });
const AGE = column("Age", "date", ".metadata.creationTimestamp");

const WITH_STATUS = {
  subresources: { status: {} },
  additionalPrinterColumns: [
    column("Ready", "boolean", ".status.conditionStatus.ready"),
    { ...column("Message", "string", ".status.conditionStatus.message"), priority: 1 },
    AGE,
  ],
};

function definitionOf({ group, kind, resource }: FollowedKind) {
  const [isException, isNamespaced] = [kind === EXCEPTION, kind.startsWith("Namespaced")];
  const initials = kind.replace(/[a-z]|Policy$/g, "").toLowerCase();
  const schema = {
    type: "object",
    required: ["spec"],
    properties: { spec: open, ...(!isException && { status: open }) },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${resource}.${group}` },
    spec: {
      group,
      scope: isException || isNamespaced ? "Namespaced" : "Cluster",
      names: {
        kind,
        plural: resource,
        ...(!isException && { shortNames: [`${initials}pol`], categories: ["kyverno"] }),
      },
      versions: ["v1", STORED_VERSION, "v1alpha1"].map((name) => ({
        name,
        served: true,
        storage: name === STORED_VERSION,
        schema: { openAPIV3Schema: schema },
        ...(!isException && WITH_STATUS),
      })),
    },
  };
}

export const POLICY_DEFINITIONS = OBJECT_KINDS.map(definitionOf);

export async function supplyPolicyDefinitions(client: ApiClient): Promise<void> {
  const role = await ifPresent(
    client.call("GET", `/apis/rbac.authorization.k8s.io/v1/clusterroles/${DEFINITIONS_ROLE}`),
  ).catch((error: unknown) => (isApiError(error, 403) ? undefined : Promise.reject(error as Error)));
  if (role) await supplyDefinitions(client, POLICY_DEFINITIONS);
}
