// One manifest or AdmissionReview, taken through all that the API server does around its webhooks.
import { randomUUID } from "node:crypto";
import { checkReview, InvalidReview } from "../admission/parse-review.ts";
import { diff, type PatchOperation } from "../admission/patch.ts";
import type { PolicyResult } from "../admission/result.ts";
import type { Fault } from "../admission/verdict.ts";
import type { ReviewOptions } from "../engine/local.ts";
import { cloneJson } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import { namespaces } from "../sdk/common-reads.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { bareKind } from "../services/views.ts";
import { ManifestFault } from "./manifest-fault.ts";
import type { OfflineEngine } from "./open-engine.ts";
import { setDefaults } from "../kube/defaults/defaults.ts";
import { mutateInTree } from "./server/in-tree.ts";
import { requestFor, type RequestOptions } from "./server/request.ts";
import { Webhooks, type ServerSteps } from "./server/webhooks.ts";
import { PLACEHOLDER, podOf } from "../kube/defaults/workloads.ts";
import { Tracer, type TraceStep } from "./trace.ts";

/** An AdmissionReview says all of `RequestOptions` itself, so those are for manifests alone. */
export interface AdmitOptions extends RequestOptions {
  /** Adds `trace`. */
  readonly explain?: boolean;
  /** For each webhook's call. A `timeoutMs` stands in for its `timeoutSeconds`. */
  readonly review?: ReviewOptions;
  /** `false` leaves a workload's pod unjudged. */
  readonly pod?: boolean;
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
  readonly warnings: string[];
  readonly auditAnnotations: Record<string, string>;
  /** From `request.object` to `object`. */
  readonly patch: PatchOperation[];
  /** As the mutators left it, with defaults for what they added. `null` for a DELETE. */
  readonly object: KubeObject | null;
  /** What each policy found, in the order of the calls. */
  readonly results: readonly PolicyResult[];
  readonly trace?: TraceStep[];
  /** For a workload that is allowed: the pod that its controller would create, judged as that controller. */
  readonly pod?: Admission;
}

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

async function judge(
  engine: OfflineEngine,
  request: AdmissionRequest,
  isManifest: boolean,
  options: AdmitOptions,
): Promise<Admission> {
  const isNew = isManifest && request.operation === "CREATE";
  const needsDefaults = isManifest && !options.stored;
  const server: ServerSteps = {
    inTree: async (object) => (isNew && needsDefaults ? mutateInTree(engine.source, object) : undefined),
    setDefaults: (object) => (needsDefaults ? setDefaults(object) : undefined),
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
      object: request.object,
    };
  if (request.object) await server.inTree(request.object);

  const tracer = options.explain ? new Tracer(engine) : undefined;
  const webhooks = new Webhooks(engine, { tracksChanges: options.explain, ...options.review }, tracer);
  const mutated = { ...request };
  await webhooks.mutate(mutated, server);
  tracer?.account("mutate", request, webhooks.refusal?.plugin);
  const { object } = mutated;
  const created = isNew && object && asCreated(object);
  const final = created ? { ...mutated, name: created.metadata.name, object: created } : mutated;
  if (!webhooks.hasStopped) await webhooks.validate(final);
  tracer?.account("validate", final, webhooks.refusal?.plugin);

  const { refusal, verdicts } = webhooks;
  const auditAnnotations = Object.fromEntries(verdicts.flatMap((it) => Object.entries(it.auditAnnotations ?? {})));
  return {
    request,
    allowed: !refusal,
    ...refusal,
    warnings: [...new Set(verdicts.flatMap(({ warnings = [] }) => warnings))].filter(Boolean),
    auditAnnotations,
    patch: request.object && object ? diff(request.object, object) : [],
    object,
    results: verdicts.flatMap(({ results }) => results),
    ...(tracer && { trace: tracer.steps }),
  };
}

/** Judges the pod that a workload's controller would create. `undefined` for any other object. */
export async function admitPodOf(
  engine: OfflineEngine,
  workload: KubeObject,
  { explain, review }: AdmitOptions = {},
): Promise<Admission | undefined> {
  const made = podOf(workload);
  return made && admit(engine, made.pod, { user: made.user, explain, review });
}

/** Mutates, then validates. It changes neither `input` nor the cluster. Input that cannot be judged throws a `ManifestFault`. */
export async function admit(engine: OfflineEngine, input: object, options: AdmitOptions = {}): Promise<Admission> {
  if (isAdmissionReview(input)) return judge(engine, requestIn(input), false, options);
  const admission = await judge(engine, await requestFor(engine, input as KubeObject, options), true, options);
  const { allowed, object } = admission;
  const pod = allowed && object && options.pod !== false ? await admitPodOf(engine, object, options) : undefined;
  return pod ? { ...admission, pod } : admission;
}
