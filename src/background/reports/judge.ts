// What policies find in one stored object. It is put to them as a dry run, so none can write.
import { reasonOf, type PolicyResult } from "../../admission/result.ts";
import type { Link } from "../../admission/supervisor.ts";
import type { Engine, PlannedLink } from "../../engine/engine.ts";
import { review } from "../../engine/local.ts";
import { cloneJson } from "../../kube/json.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import type { AdmissionRequest, Phase } from "../../sdk/request.ts";
import type { Secrecy } from "../jobs/job.ts";
import { isCalledFor } from "../jobs/webhook-conditions.ts";
import { findingsOf } from "./findings.ts";
import type { Finding } from "./policy-report.ts";
import { recreationOf } from "./resubmit.ts";
import { reportingOf } from "./scanned.ts";
import { withoutObject } from "./without-object.ts";

/** With these, a report stays below etcd's limit under hundreds of policies. */
const MAX_MESSAGE_LENGTH = 1000;

export interface Occasion {
  readonly engine: Engine;
  readonly served: ServedKind;
  readonly object: StoredObject;
  /** The policies to ask. */
  readonly judges: ReadonlyMap<string, PlannedLink>;
}

async function hear(occasion: Occasion, request: AdmissionRequest, phases: readonly Phase[], areCel: boolean) {
  const { engine, served, object, judges } = occasion;
  function substitute(link: Link): Link | undefined {
    const isAsked = judges.has(link.name) && link.variant !== "templates" && (link.origin === "cel") === areCel;
    if (!isAsked || !isCalledFor(link, request)) return undefined;
    return areCel ? link : withoutObject(link, served, object);
  }
  const results: PolicyResult[] = [];
  for (const phase of phases)
    results.push(...(await review(engine, `/${phase}`, request, { pastRefusals: true, substitute })).results);
  return results;
}

/** A CEL policy's violation is a failure whatever its actions, unless it is not scored. */
function celFindings(result: PolicyResult, policy: PlannedLink): Finding[] {
  const { category, severity, scored } = reportingOf(policy);
  const isViolation = result.outcome === "refused" || result.outcome === "would-refuse";
  const [found] = findingsOf([{ ...result, warnings: [] }]);
  if (!found) return [];
  const violation = { result: scored ? "fail" : "warn", message: reasonOf({ ...result, outcome: "refused" }) } as const;
  return [{ ...found, ...(isViolation && violation), category, severity, scored, properties: result.auditAnnotations }];
}

/** Plugins judge the object as if it were created again. CEL policies judge it as it is stored. */
export async function judgeStored(occasion: Occasion, { note, conceal }: Secrecy): Promise<Finding[]> {
  const { served, object, judges } = occasion;
  const request = { ...recreationOf(served, object), dryRun: true };
  const has = (isCel: boolean) => [...judges.values()].some(({ origin }) => (origin === "cel") === isCel);
  const asStored = has(true) && { ...request, object: cloneJson(object) };
  const ofCel = asStored ? await hear(occasion, asStored, ["validate", "mutate"], true) : [];
  const ofPlugins = has(false) ? await hear(occasion, request, ["mutate", "validate"], false) : [];
  for (const version of new Set([object, request.object, asStored && asStored.object])) note(version);

  const shown = (text: string) => conceal(text).slice(0, MAX_MESSAGE_LENGTH).replace(/\p{Surrogate}/gu, "");
  const findings = [
    ...findingsOf(ofPlugins),
    ...ofCel.flatMap((result) => celFindings(result, judges.get(result.policy.name) as PlannedLink)),
  ];
  return findings.map(({ message, properties, ...finding }) => ({
    ...finding,
    message: message && shown(message),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([key, text]) => [key, shown(text)])),
  }));
}
