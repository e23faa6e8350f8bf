// Judges a set of manifests as one `kubectl apply`: each sees the admitted ones before it.
import { groupKind } from "../../kube/state-kinds.ts";
import type { SourceObject } from "../../documents/objects.ts";
import { isApiError } from "../../kube/api-error.ts";
import { cloneJson } from "../../kube/json.ts";
import type { KubeObject, StoredObject } from "../../kube/objects.ts";
import { MCS, SUPPLEMENTAL_GROUPS, UID_RANGE } from "../../plugins/openshift/scc/allocation.ts";
import { namespaces } from "../../sdk/common-reads.ts";
import { bareKind } from "../../services/views.ts";
import { admitChildren, asCreated, isAdmissionReview, type Admission, type AdmitOptions } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { setDefaults } from "../../kube/defaults/defaults.ts";
import { ensure, fill, objectsAt } from "../../kube/defaults/fields.ts";
import { templatePathOf } from "../../kube/defaults/workloads.ts";
import type { Child } from "../server/children.ts";
import type { Broken } from "./inputs.ts";
import { judgeOfSet, type JudgeOne } from "./judge-one.ts";

export interface Judged {
  readonly file: string;
  readonly line: number;
  readonly admission: Admission;
  /** The workload for which a controller would create this. */
  readonly podOf?: Admission;
}

export interface SetOptions extends AdmitOptions {
  /** There is no cluster, so the namespaces that the manifests use are made up. */
  readonly assumeNamespaces: boolean;
}

const ALLOCATOR = "security.openshift.io/NamespaceSecurityAllocation";
const FIRST_BLOCK = { [UID_RANGE]: "1000000000/10000", [SUPPLEMENTAL_GROUPS]: "1000000000/10000", [MCS]: "s0:c1,c0" };

/** Other objects need these, and Helm, Kustomize and Argo CD all send them first. */
const isFoundation = ({ value }: SourceObject) =>
  ["/Namespace", "apiextensions.k8s.io/CustomResourceDefinition"].includes(groupKind(value));

function store({ source, links }: OfflineEngine, object: KubeObject): void {
  const stored = cloneJson(object);
  // No controller runs here, but this one would have given the namespace its ids before any pod came.
  if (groupKind(stored) === "/Namespace" && links.some(({ name }) => name === ALLOCATOR))
    fill(ensure(ensure(stored, "metadata"), "annotations"), FIRST_BLOCK);
  source.put(stored as StoredObject);
}

async function assumeNamespace(engine: OfflineEngine, manifest: KubeObject, fallback = "default"): Promise<void> {
  const name =
    (isAdmissionReview(manifest) ? objectsAt(manifest, "request")[0] : manifest.metadata)?.namespace || fallback;
  if (typeof name !== "string" || (await engine.source.get(bareKind(namespaces), name))) return;
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
  setDefaults(namespace);
  store(engine, asCreated(namespace));
}

/** An object that is judged as new must not collide with its own stored self. */
async function hideStoredSelf({ source, findKind }: OfflineEngine, { value }: SourceObject, namespace = "default") {
  const kind = await findKind(value);
  const self = await source.get(
    kind,
    value.metadata.name ?? "",
    kind.namespaced ? value.metadata.namespace || namespace : undefined,
  );
  return self && source.hide(self);
}

async function applyOne(
  engine: OfflineEngine,
  judge: JudgeOne,
  manifest: SourceObject,
  options: SetOptions,
): Promise<Admission> {
  if (options.assumeNamespaces && !isFoundation(manifest))
    await assumeNamespace(engine, manifest.value, options.namespace);
  if (isAdmissionReview(manifest.value)) return judge(manifest.value, options);
  const restore =
    options.operation === "CREATE" ? await hideStoredSelf(engine, manifest, options.namespace) : undefined;
  const admission = await judge(manifest.value, options).finally(restore);
  const { object, request } = admission;
  const allowed = admission.allowed || admission.isUnjudged;
  if (allowed && object) store(engine, request.oldObject ? object : asCreated(object));
  else if (allowed && request.name) engine.source.hide(request.oldObject as StoredObject);
  return admission;
}

const isRemarkable = ({ warnings, patch, auditAnnotations }: Admission) =>
  warnings.length + patch.length + Object.keys(auditAnnotations).length > 0;

/** Results come in the order of the manifests, each workload's pod after it. */
export async function applySet(engine: OfflineEngine, manifests: readonly SourceObject[], options: SetOptions) {
  const judge = judgeOfSet(engine);
  const admissions = new Map<SourceObject, Admission>();
  const broken: Broken[] = [];
  const noteFault =
    ({ file, lineOf }: SourceObject, within: string[] = []) =>
    (error: unknown) => {
      if (!(error instanceof ManifestFault) && !isApiError(error)) throw error;
      const path = error instanceof ManifestFault ? error.path : [];
      broken.push({ file, line: lineOf([...within, ...path]), message: error.message });
      return undefined;
    };

  const rank = (manifest: SourceObject) => Number(isFoundation(manifest) === (options.operation === "DELETE"));
  for (const manifest of manifests.toSorted((left, right) => rank(left) - rank(right))) {
    const admission = await applyOne(engine, judge, manifest, options).catch(noteFault(manifest));
    if (admission) admissions.set(manifest, admission);
  }

  // Controllers keep trying, so their pods see the whole set.
  const judged: Judged[] = [];
  for (const manifest of manifests) {
    const { file, lineOf, value } = manifest;
    const admission = admissions.get(manifest);
    if (!admission) continue;
    judged.push({ file, line: lineOf(), admission });
    const template = templatePathOf(value)?.split(".");
    if (!template || !admission.allowed || !admission.object) continue;
    const judgeChild = ({ object, user }: Child) => judge(object, { user, explain: options.explain });
    const made = (await admitChildren(engine, admission.object, judgeChild).catch(noteFault(manifest, template))) ?? [];
    for (const child of made.filter((it) => it === made.at(-1) || isRemarkable(it)))
      judged.push({ file, line: lineOf(template), admission: child, podOf: admission });
  }
  return { judged, broken };
}
