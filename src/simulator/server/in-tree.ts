// The API server's own mutating plugins that are on by default. They run before webhooks, and again if one changes the object.
import type { ClusterSource } from "../../cluster/api.ts";
import { groupKind, pluralOf } from "../../kube/state-kinds.ts";
import { own, type JsonObject } from "../../kube/json.ts";
import type { KubeObject, StoredObject } from "../../kube/objects.ts";
import { append, canonicalQuantities, ensure, fill, objectsAt } from "../../kube/defaults/fields.ts";
import { startedContainers } from "../../kube/defaults/pod-defaults.ts";
import { setDefaults } from "../../kube/defaults/defaults.ts";
import { PLACEHOLDER } from "../../kube/defaults/workloads.ts";

const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const TOKEN_VOLUME = "kube-api-access-";
const TOKEN_PROJECTION = {
  sources: [
    { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
    { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
    {
      downwardAPI: { items: [{ path: "namespace", fieldRef: { apiVersion: "v1", fieldPath: "metadata.namespace" } }] },
    },
  ],
  defaultMode: 0o644,
};
const SYSTEM_PRIORITIES = { "system-cluster-critical": 2_000_000_000, "system-node-critical": 2_000_001_000 };

const kindOf = (apiVersion: string, kind: string) => ({ apiVersion, kind, resource: pluralOf(kind) });

async function listAll(source: ClusterSource, apiVersion: string, kind: string, namespace?: string) {
  const objects: StoredObject[] = [];
  for await (const page of source.pages(kindOf(apiVersion, kind), { namespace })) objects.push(...page);
  return objects;
}

/** Fills in what a container lacks, and says so in the words of the server's annotation. */
function limitContainer(container: JsonObject, noun: string, items: JsonObject[]): string[] {
  const resources = ensure(container, "resources");
  return Object.entries({ request: "defaultRequest", limit: "default" }).flatMap(([side, field]) => {
    const amounts = Object.assign({}, ...objectsAt(items, field)) as JsonObject;
    const lacking = Object.keys(amounts).filter((name) => !objectsAt(resources, `${side}s`).some((it) => name in it));
    if (lacking.length === 0) return [];
    fill(ensure(resources, `${side}s`), amounts);
    return `${lacking.sort().join(", ")} ${side} for ${noun} ${String(container.name)}`;
  });
}

async function limitRanger(source: ClusterSource, { metadata }: KubeObject, spec: JsonObject): Promise<void> {
  for (const range of await listAll(source, "v1", "LimitRange", metadata.namespace)) {
    setDefaults(range);
    const items = objectsAt(range, "spec.limits").filter(({ type }) => type === "Container");
    const set = [
      ...objectsAt(spec, "containers").flatMap((it) => limitContainer(it, "container", items)),
      ...objectsAt(spec, "initContainers").flatMap((it) => limitContainer(it, "init container", items)),
    ];
    if (set.length > 0)
      (metadata.annotations ??= {})["kubernetes.io/limit-ranger"] = `LimitRanger plugin set: ${set.join("; ")}`;
  }
}

/** An account that the cluster lacks is taken to be a plain one, as a controller makes `default` in a new namespace. */
async function serviceAccount(source: ClusterSource, { metadata }: KubeObject, spec: JsonObject): Promise<void> {
  if (own(metadata.annotations, "kubernetes.io/config.mirror") !== undefined) return;
  fill(spec, { serviceAccountName: "default", serviceAccount: "default" });
  const account = await source.get(kindOf("v1", "ServiceAccount"), String(spec.serviceAccountName), metadata.namespace);
  if (!spec.imagePullSecrets) append(spec, "imagePullSecrets", ...objectsAt(account, "imagePullSecrets"));
  if ((spec.automountServiceAccountToken ?? account?.automountServiceAccountToken) === false) return;

  const existing = objectsAt(spec, "volumes").find(({ name }) => String(name).startsWith(TOKEN_VOLUME));
  const name = existing?.name ?? TOKEN_VOLUME + PLACEHOLDER;
  const lacking = startedContainers(spec).filter(
    (container) => !objectsAt(container, "volumeMounts").some(({ mountPath }) => mountPath === TOKEN_PATH),
  );
  for (const container of lacking) append(container, "volumeMounts", { name, readOnly: true, mountPath: TOKEN_PATH });
  if (!existing && lacking.length > 0) append(spec, "volumes", { name, projected: structuredClone(TOKEN_PROJECTION) });
}

async function priority(source: ClusterSource, spec: JsonObject): Promise<void> {
  const classes = await listAll(source, "scheduling.k8s.io/v1", "PriorityClass");
  const named = spec.priorityClassName as string | undefined;
  const chosen = classes.find((it) => (named ? it.metadata.name === named : it.globalDefault === true));
  fill(spec, {
    priorityClassName: chosen?.metadata.name,
    priority: chosen?.value ?? own(SYSTEM_PRIORITIES, named ?? "") ?? 0,
    preemptionPolicy: chosen?.preemptionPolicy ?? "PreemptLowerPriority",
  });
}

function tolerateOutages(spec: JsonObject): void {
  for (const key of ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"]) {
    const tolerates = (it: JsonObject) => (!it.key || it.key === key) && (!it.effect || it.effect === "NoExecute");
    if (!objectsAt(spec, "tolerations").some(tolerates))
      append(spec, "tolerations", { key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });
  }
}

async function runtimeClass(source: ClusterSource, spec: JsonObject): Promise<void> {
  if (typeof spec.runtimeClassName !== "string") return;
  const runtime = await source.get(kindOf("node.k8s.io/v1", "RuntimeClass"), spec.runtimeClassName);
  fill(spec, { overhead: objectsAt(runtime, "overhead.podFixed")[0] });
  canonicalQuantities(spec, "overhead");
  for (const selector of objectsAt(runtime, "scheduling.nodeSelector")) fill(ensure(spec, "nodeSelector"), selector);
}

async function admitClaim(source: ClusterSource, claim: KubeObject): Promise<void> {
  const finalizer = "kubernetes.io/pvc-protection";
  if (!claim.metadata.finalizers?.includes(finalizer)) append(ensure(claim, "metadata"), "finalizers", finalizer);
  const spec = ensure(claim, "spec");
  if (
    (spec.storageClassName ?? own(claim.metadata.annotations, "volume.beta.kubernetes.io/storage-class")) !== undefined
  )
    return;
  const [newest] = (await listAll(source, "storage.k8s.io/v1", "StorageClass"))
    .filter(({ metadata }) => own(metadata.annotations, "storageclass.kubernetes.io/is-default-class") === "true")
    .sort((left, right) =>
      (right.metadata.creationTimestamp ?? "").localeCompare(left.metadata.creationTimestamp ?? ""),
    );
  fill(spec, { storageClassName: newest?.metadata.name });
}

/** For an object that is being created, and has its defaults. */
export async function mutateInTree(source: ClusterSource, object: KubeObject): Promise<void> {
  if (groupKind(object) === "/PersistentVolumeClaim") await admitClaim(source, object);
  if (groupKind(object) !== "/Pod") return;
  const spec = ensure(object, "spec");
  await limitRanger(source, object, spec);
  await serviceAccount(source, object, spec);
  await priority(source, spec);
  tolerateOutages(spec);
  await runtimeClass(source, spec);
}
