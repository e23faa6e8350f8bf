// Keeps the Secret with a cluster's admission file in step with the stored cluster.
import {
  equalJson,
  type ClusterContext,
  type Controller,
  type ObjectKey,
  type StoredObject,
} from "../../../sdk/index.ts";
import { templateNameOf, type StoredTemplateUser } from "../common/template.ts";
import { decode } from "../rbac/checks.ts";
import { clusterShape, managedConfigOf, reads, type writes } from "./cluster.ts";
import { admissionFileOf } from "./pod-security.ts";
import { admissionItem, hashOf, SECRET_KEY, secretNameOf, wiringOf } from "./wiring.ts";

const AUTHORIZED_FOR = "rke.cattle.io/object-authorized-for-clusters";

type SecretContext = ClusterContext<typeof reads, typeof writes>;

/** The hashes that the cluster's machines expect the file to have. */
function expectedHashes(stored: StoredObject | undefined) {
  const cluster = decode(clusterShape, stored ?? {});
  const files = managedConfigOf(cluster)?.machineSelectorFiles ?? [];
  return files.flatMap((file) => admissionItem(file, wiringOf(cluster)) ?? []).map(({ hash }) => hash);
}

const needsSecret = (stored: StoredTemplateUser | undefined) =>
  templateNameOf(stored) !== "" || expectedHashes(stored).length > 0;

async function removeSecret({ cluster, write }: SecretContext, { name, namespace }: ObjectKey): Promise<void> {
  const secret = await cluster.secrets.fetch(secretNameOf(name), namespace);
  if (secret?.metadata.annotations?.[AUTHORIZED_FOR] !== name) return;
  if (!needsSecret(await cluster.clusters.fetch(name, namespace)))
    await write.secrets.delete(secretNameOf(name), namespace);
}

async function storeSecret({ cluster, write, report }: SecretContext, stored: StoredTemplateUser): Promise<void> {
  const { name: clusterName, namespace, uid = "" } = stored.metadata;
  const hashes = expectedHashes(stored);
  if (hashes.length === 0) return;
  const name = secretNameOf(clusterName);
  const secret = await cluster.secrets.fetch(name, namespace);
  const template = templateNameOf(stored) && (await cluster.templates.getOrFetch(templateNameOf(stored)));
  const content = template && admissionFileOf(decode(clusterShape, stored), template);
  // An edited template takes effect with the cluster's next update, which renews the hash.
  if (!content || !hashes.includes(hashOf(content))) {
    if (secret && hashes.includes(hashOf(Buffer.from(secret.data?.[SECRET_KEY] ?? "", "base64")))) return;
    return report(
      `the cluster ${namespace}/${clusterName} expects an admission file that its template no longer gives: update the cluster`,
    );
  }
  const data = { [SECRET_KEY]: content.toString("base64") };
  // The owner lets the garbage collector remove the Secret of a cluster that goes while no replica holds the Lease.
  const ownerReferences = [
    { apiVersion: reads.clusters.apiVersion, kind: reads.clusters.kind, name: clusterName, uid },
  ];
  if (!secret) {
    const [labels, annotations] = [{ "resources.cattle.io/backup": "true" }, { [AUTHORIZED_FOR]: clusterName }];
    await write.secrets.create({
      metadata: { name, namespace, labels, annotations, ownerReferences },
      type: "Opaque",
      data,
    });
  } else if (!equalJson(secret.data, data)) await write.secrets.update({ ...secret, data });
}

export const admissionSecrets: Controller<typeof reads, typeof writes> = {
  for: "clusters",
  intervalSeconds: 300,
  reconcile(context, key) {
    const stored = context.cluster.clusters.get(key.name, key.namespace);
    return stored && needsSecret(stored) ? storeSecret(context, stored) : removeSecret(context, key);
  },
};
