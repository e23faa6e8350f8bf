// The Secrets that a cluster names as cloud credentials.
import { invalid } from "../common/review.ts";
import { managedConfigOf, type ProvisioningCluster, type ProvisioningContext } from "./cluster.ts";

const GLOBAL_NAMESPACE = "cattle-global-data";

/** `cattle-global-data:NAME` is in that namespace. Any other text is a name in the cluster's own. */
function locate(reference: string, namespace: string): { namespace: string; name: string } {
  const colon = reference.indexOf(":");
  const name = reference.slice(colon + 1).trim();
  const isGlobal = colon >= 0 && name && reference.slice(0, colon).trim() === GLOBAL_NAMESPACE;
  return isGlobal ? { namespace: GLOBAL_NAMESPACE, name } : { namespace, name: reference };
}

export async function checkCredentialAccess(
  cluster: ProvisioningCluster,
  old: ProvisioningCluster | undefined,
  namespace: string,
  context: ProvisioningContext,
): Promise<void> {
  const reference = cluster.spec?.cloudCredentialSecretName;
  if (!reference || reference === old?.spec?.cloudCredentialSecretName) return;
  const secret = locate(reference, namespace);
  if (await context.can({ verb: "get", version: "v1", resource: "secrets", ...secret })) return;
  throw invalid(
    "spec.cloudCredentialSecretName",
    `needs the verb get on the Secret ${secret.namespace}/${secret.name}`,
    401,
  );
}

export async function checkBackupCredential(
  cluster: ProvisioningCluster,
  old: ProvisioningCluster | undefined,
  namespace: string,
  context: ProvisioningContext,
): Promise<void> {
  const reference = managedConfigOf(cluster)?.etcd?.s3?.cloudCredentialName;
  if (!reference || reference === old?.spec?.rkeConfig?.etcd?.s3?.cloudCredentialName) return;
  const secret = locate(reference, namespace);
  if (await context.cluster.secrets.fetch(secret.name, secret.namespace)) return;
  throw invalid(
    "spec.rkeConfig.etcd.s3.cloudCredentialName",
    `the Secret ${secret.namespace}/${secret.name} does not exist`,
  );
}
