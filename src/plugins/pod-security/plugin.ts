// pod-security: holds pods to a level of the Pod Security Standards, and can fill in what they lack to meet it.
import * as z from "zod";
import {
  expectShape,
  namespaces,
  parsePluginConfig,
  type AdmissionRequest,
  type Context,
  type Plugin,
  type Rule,
  type StoredObject,
} from "../../sdk/index.ts";
import { LEVELS } from "./levels.ts";
import { podShape, type Pod } from "./pod.ts";
import { repairPod } from "./repairs.ts";
import { standardsIn, VERSION, type Standard, type Standards } from "./standards.ts";
import { addedEphemeralContainers, runsNewCode } from "./updates.ts";

const configSchema = z.strictObject({
  level: z.enum(LEVELS).default("restricted"),
  version: z.string().regex(VERSION, "expected latest, or a version such as v1.30").default("latest"),
  namespaceLabels: z.boolean().default(false),
  repair: z.boolean().default(false),
});

const core = { apiGroups: [""], apiVersions: ["v1"] };

const VALIDATED: readonly Rule[] = [
  { ...core, phase: "validate", resources: ["pods", "pods/ephemeralcontainers"], operations: ["CREATE", "UPDATE"] },
];

/** No other request can set a security context. */
const REPAIRED: readonly Rule[] = [
  { ...core, phase: "mutate", resources: ["pods"], operations: ["CREATE"] },
  { ...core, phase: "mutate", resources: ["pods/ephemeralcontainers"], operations: ["UPDATE"] },
];

function faultsOf(pod: Pod, { level, title, inspect }: Standard): string | undefined {
  if (level === "privileged") return undefined;
  const violations = inspect(pod);
  if (violations.length === 0) return undefined;
  return `the pod does not meet the Pod Security level ${title}: ${violations.map(({ message }) => message).join("; ")}`;
}

function judge(request: AdmissionRequest, context: Context, { enforce, warn, audit }: Standards): void {
  if (request.operation === "UPDATE" && !runsNewCode(request)) return;
  const pod = expectShape(podShape, request.object);
  const [refusal, note] = [faultsOf(pod, enforce), faultsOf(pod, audit)];
  const warning = refusal === undefined && faultsOf(pod, warn);
  if (note) context.audit("audit-violations", note);
  if (refusal) context.deny(refusal);
  if (warning) context.warn(warning);
  // Those who tighten a namespace by its labels look for these in the decision log and the metrics.
  const admitted = !refusal && (warning || note);
  if (admitted) context.flag(admitted);
}

/** What cannot be repaired is left for the validator, as a later webhook may yet put it right. */
function mend(request: AdmissionRequest, context: Context, { enforce }: Standards): void {
  const pod = expectShape(podShape, request.object);
  const editable = request.operation === "UPDATE" ? addedEphemeralContainers(pod, request.oldObject) : undefined;
  repairPod(pod, enforce.repairable, (change) => context.warn(`pod-security ${change}`), editable);
}

export default function podSecurity(config: unknown): Plugin {
  const { level, version, namespaceLabels, repair } = parsePluginConfig(configSchema, config ?? {});
  if (level === "privileged" && !namespaceLabels)
    throw new Error("config.level: privileged checks nothing without namespaceLabels");
  const configured = standardsIn(undefined, level, version);

  const hookOf = (act: typeof judge) => (request: AdmissionRequest, context: Context) => {
    if (!namespaceLabels) return act(request, context, configured);
    const { namespace = "" } = request;
    const view = context.cluster.namespaces;
    const actIn = (found?: StoredObject) => act(request, context, standardsIn(found?.metadata.labels, level, version));
    const held = view?.get(namespace);
    return held ? actIn(held) : view?.fetch(namespace).then(actIn);
  };

  const repairs = repair && (namespaceLabels || configured.enforce.repairable.length > 0);
  return {
    rules: repairs ? [...VALIDATED, ...REPAIRED] : VALIDATED,
    ...(namespaceLabels && { reads: { namespaces } }),
    ...(repairs && { mutate: hookOf(mend) }),
    validate: hookOf(judge),
  };
}
