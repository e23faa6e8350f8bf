// One manifest or AdmissionReview, taken through all that the API server does around its webhooks.
import { randomUUID } from "node:crypto";
import { checkReview, InvalidReview } from "../admission/parse-review.ts";
import { diff, type PatchOperation } from "../admission/patch.ts";
import { addAnnotation } from "../admission/remarks.ts";
import { signed } from "../admission/response.ts";
import type { PolicyResult } from "../admission/result.ts";
import type { Fault } from "../admission/verdict.ts";
import type { ReviewOptions } from "../engine/local.ts";
import { cloneJson } from "../kube/json.ts";
import { isKubernetesGroup } from "../kube/known-kinds.ts";
import type { KubeObject } from "../kube/objects.ts";
import { namespaces } from "../sdk/common-reads.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { bareKind } from "../services/views.ts";
import { exceptionsIn, type Exception } from "./exceptions.ts";
import { ManifestFault } from "./manifest-fault.ts";
import type { OfflineEngine } from "./open-engine.ts";
import { concealerOf } from "./secrets/requests.ts";
import { childrenOf, type Child } from "./server/children.ts";
import { mutateInTree } from "./server/in-tree.ts";
import { decode, requestFor } from "./server/request.ts";
import { onSubresource, type SubresourceOptions } from "./server/subresources.ts";
import { Webhooks, type Gap, type Resource, type ServerSteps } from "./server/webhooks.ts";
import { PLACEHOLDER, podOf, templatePathOf } from "../kube/defaults/workloads.ts";
import { concealInLogs } from "./terminal.ts";
import { Tracer, type TraceStep } from "./trace.ts";

/** An AdmissionReview says all of `SubresourceOptions` itself, so those are for manifests alone. */
export interface AdmitOptions extends SubresourceOptions {
  /** Adds `trace`. */
  readonly explain?: boolean;
  /** For each webhook's call. A `timeoutMs` stands in for its `timeoutSeconds`. */
  readonly review?: ReviewOptions;
  /** Warnings begin with their policy's name, as in a cluster. */
  readonly signsWarnings?: boolean;
  /** `false` leaves a workload's pod unjudged. */
  readonly pod?: boolean;
  readonly storedAs?: Resource["storedAs"];
}

export interface Admission {
  /** As the first mutator got it: `request.object` has the API server's defaults, and no plugin's changes. */
  readonly request: AdmissionRequest;
  /** Of this object alone: a workload can be allowed while its `pod` is not. */
  readonly allowed: boolean;
  readonly code?: number;
  readonly message?: string;
  /** The plugin that refused. */
  readonly plugin?: string;
  /** No rule refused it: a plugin threw, or ran out of time. */
  readonly fault?: Fault;
  /** It is not allowed only because `plugin` could not be asked here. `message` says why. */
  readonly isUnjudged?: boolean;
  readonly gaps: readonly Gap[];
  /** Those that would refuse it too, if the first did not. */
  readonly alsoRefused?: readonly { readonly plugin: string; readonly code?: number; readonly message: string }[];
  readonly warnings: string[];
  /** Why the cluster's verdict could differ. */
  readonly note?: string;
  readonly auditAnnotations: Record<string, string>;
  /** From `request.object` to `object`. */
  readonly patch: PatchOperation[];
  /** As the mutators left it, with defaults for what they added. `null` for a DELETE. */
  readonly object: KubeObject | null;
  /** What each policy found, in the order of the calls. */
  readonly results: readonly PolicyResult[];
  readonly exceptions?: readonly Exception[];
  readonly trace?: TraceStep[];
  /** For a workload that is allowed: the pod that its controller would create, or what is refused on the way to it. */
  readonly pod?: Admission;
}

const CLAIMS = { apiVersion: "v1", kind: "PersistentVolumeClaim", resource: "persistentvolumeclaims" };

export const isAdmissionReview = ({ apiVersion, kind }: { apiVersion?: unknown; kind?: unknown }) =>
  kind === "AdmissionReview" && String(apiVersion).startsWith("admission.k8s.io/");

function requestIn(review: object): AdmissionRequest {
  try {
    return checkReview(cloneJson(review)).request;
  } catch (error) {
    throw error instanceof InvalidReview ? new ManifestFault(["request"], error.message) : error;
  }
}

/** A new object gets its name and identity between the two phases. */
export function asCreated(object: KubeObject): KubeObject {
  const { generateName = "", name = generateName.slice(0, 58) + PLACEHOLDER } = object.metadata ?? {};
  const creationTimestamp = new Date().toISOString().replace(/\.\d+/, "");
  return { ...object, metadata: { ...object.metadata, name, uid: randomUUID(), creationTimestamp } };
}

/** A live cluster's own refusal, before any webhook. Files may well leave their namespaces out. */
async function missingNamespace({ source }: OfflineEngine, { object }: AdmissionRequest) {
  const name = object?.metadata.namespace;
  if (!source.live || !name || (await source.get(bareKind(namespaces), name))) return undefined;
  return { code: 404, message: `the namespace ${name} does not exist` };
}

const hasRun = ({ ms }: PolicyResult) => ms !== undefined;

function noteOnMissingCrd({ resource: { group, resource }, object }: AdmissionRequest): string | undefined {
  if (!object || isKubernetesGroup(group)) return undefined;
  return `judged as written, without defaults or pruning: add the CRD ${resource}.${group} to the state or the manifests`;
}

async function judge(
  engine: OfflineEngine,
  request: AdmissionRequest,
  origin: "manifest" | "stored" | "review",
  options: AdmitOptions,
): Promise<Admission> {
  const isNew = origin !== "review" && request.operation === "CREATE";
  const needsDefaults = origin === "manifest";
  const { unreadable, ...known } = await engine.findDefinition(request.resource);
  const definition = needsDefaults ? { ...known, unreadable } : known;
  const server: ServerSteps = {
    inTree: async (object) => (isNew && needsDefaults ? mutateInTree(engine.source, object) : undefined),
    setDefaults: (object) => (needsDefaults ? decode(object, definition) : undefined),
  };
  const missing = isNew && needsDefaults && (await missingNamespace(engine, request));
  if (missing)
    return {
      request,
      allowed: false,
      ...missing,
      warnings: [],
      auditAnnotations: {},
      patch: [],
      results: [],
      gaps: [],
      object: request.object,
    };
  if (request.object) await server.inTree(request.object);

  const tracer = options.explain ? new Tracer(engine) : undefined;
  const webhooks = new Webhooks(
    engine,
    { definition, storedAs: options.storedAs },
    { tracksChanges: options.explain, ...options.review },
    tracer,
  );
  const mutated = { ...request };
  concealInLogs(concealerOf(engine.secrets, request));
  await webhooks.mutate(mutated, server);
  tracer?.account("mutate", request, webhooks.refusal?.plugin);
  const { object } = mutated;
  const created = isNew && object && asCreated(object);
  if (created && needsDefaults && definition.versions?.get(request.resource.version)?.hasStatus) delete created.status;
  const final = created ? { ...mutated, name: created.metadata.name, object: created } : mutated;
  if (object !== request.object) concealInLogs(concealerOf(engine.secrets, request, object));
  if (!webhooks.hasStopped) await webhooks.validate(final);
  tracer?.account("validate", final, webhooks.refusal?.plugin);

  const { refusal, verdicts, gaps } = webhooks;
  const results = verdicts.flatMap((it) => it.results);
  const warnings = verdicts.flatMap(({ warnings: texts = [], warnedBy }) =>
    texts.map((text, at) => (text && options.signsWarnings ? signed(warnedBy?.[at], text) : text)),
  );
  const auditAnnotations: Record<string, string> = {};
  for (const [key, value] of verdicts.flatMap((it) => Object.entries(it.auditAnnotations ?? {})))
    addAnnotation(auditAnnotations, key, value);
  // A mutator that was not asked might have mended what is refused.
  const gap = gaps.find(({ policy, phase }) => policy.mode === "enforce" && (!refusal || phase === "mutate"));
  const untried = gaps.flatMap(({ policy, reason }) =>
    policy.mode === "enforce" ? [] : `${policy.name} was not tried: ${reason}`,
  );
  return {
    request,
    allowed: !refusal && !gap,
    ...(gap ? { isUnjudged: true, plugin: gap.policy.name, message: gap.reason } : refusal),
    gaps,
    warnings: [...new Set([...warnings, ...untried])].filter(Boolean),
    note:
      needsDefaults && !engine.source.live && !definition.versions && results.some(hasRun)
        ? noteOnMissingCrd(request)
        : undefined,
    auditAnnotations,
    patch: request.object && object ? diff(request.object, object) : [],
    object,
    results,
    exceptions: exceptionsIn(engine, results),
    ...(tracer && { trace: tracer.steps }),
  };
}

/** Judges what controllers would create for a workload, each as its controller, up to the pod or the first refusal. */
export async function admitChildren(
  engine: OfflineEngine,
  workload: KubeObject,
  judgeOne: (child: Child) => Promise<Admission>,
  pastRefusals = false,
): Promise<Admission[]> {
  const admissions: Admission[] = [];
  let owner = workload;
  for (const child of childrenOf(workload)) {
    const { name = "", namespace } = child.object.metadata;
    const isClaim = !templatePathOf(child.object);
    if (isClaim && (await engine.source.get(CLAIMS, name, namespace))) continue;
    const admission = await judgeOne(child);
    admissions.push(admission);
    if (!admission.allowed && !pastRefusals) return admissions;
    if (!isClaim) owner = admission.object ?? child.object;
  }
  const made = podOf(owner);
  return made ? [...admissions, await judgeOne({ object: made.pod, user: made.user })] : admissions;
}

/** For the request that would create again what a cluster holds, which needs no defaults. */
export const admitStored = (engine: OfflineEngine, request: AdmissionRequest, options: AdmitOptions) =>
  judge(engine, request, "stored", options);

/** Mutates, then validates. It changes neither `input` nor the cluster. Input that cannot be judged throws a `ManifestFault`. */
export async function admit(engine: OfflineEngine, input: object, options: AdmitOptions = {}): Promise<Admission> {
  if (isAdmissionReview(input)) return judge(engine, requestIn(input), "review", options);
  if (options.subresource)
    return onSubresource(engine, input as KubeObject, options, (request) => judge(engine, request, "review", options));
  const admission = await judge(engine, await requestFor(engine, input as KubeObject, options), "manifest", options);
  const { allowed, object } = admission;
  if (!allowed || !object || options.pod === false) return admission;
  const { explain, review } = options;
  const judgeOne = (child: Child) => admit(engine, child.object, { user: child.user, explain, review, pod: false });
  const pod = (await admitChildren(engine, object, judgeOne)).at(-1);
  return pod ? { ...admission, pod } : admission;
}
