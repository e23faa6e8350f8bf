// What policies find in one stored object. It is put to them as a dry run, so none can write.
import { summaryOf, type PolicyResult } from "../../admission/result.ts";
import type { Link } from "../../admission/supervisor.ts";
import type { Engine, PlannedLink } from "../../engine/engine.ts";
import { review } from "../../engine/local.ts";
import { cloneJson } from "../../kube/json.ts";
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { CANNOT_JUDGE } from "../../plan/objects/stand-in.ts";
import type { Finding as PolicyFinding } from "../../policies/kyverno/finding.ts";
import type { PolicyPlugin } from "../../policies/kyverno/policy.ts";
import { keepers, ValidatingPolicy } from "../../policies/kyverno/validating.ts";
import type { Hook } from "../../sdk/decorator.ts";
import type { AdmissionRequest, Phase } from "../../sdk/request.ts";
import type { Secrecy } from "../jobs/job.ts";
import { findingsOf } from "./findings.ts";
import type { Finding } from "./policy-report.ts";
import { recreationOf } from "./resubmit.ts";
import { reportingOf } from "./scanned.ts";
import { withoutObject } from "./without-object.ts";

/** With this, a report stays below etcd's limit under hundreds of policies. */
const MAX_MESSAGE_LENGTH = 1000;

export interface Occasion {
  readonly engine: Engine;
  readonly served: ServedKind;
  readonly object: StoredObject;
  /** The policies to ask. */
  readonly judges: ReadonlyMap<string, PlannedLink>;
}

/** Its hook would tell neither an error from a violation, nor an exception from a condition that is false. */
function telling(link: Link, told: Map<string, PolicyFinding>): Link {
  const { policy } = link.plugin as PolicyPlugin;
  if (!(policy instanceof ValidatingPolicy)) return link;
  const validate: Hook = (request, context) => {
    context.skip("it has told its finding");
    if (!policy.scope.admits(request)) return;
    const tell = (finding: PolicyFinding) => void told.set(link.name, finding);
    const found = policy.validate(request, context, context.once(keepers));
    return found instanceof Promise ? found.then(tell) : tell(found);
  };
  return { ...link, plugin: { ...link.plugin, validate } };
}

function toldFindings({ result, message, annotations = [], exceptions }: PolicyFinding, plugin: string): Finding[] {
  if (result === "skip" && !exceptions) return [];
  const properties = [...annotations, ...(exceptions ? [["exceptions", exceptions.join()] as const] : [])];
  const found = {
    plugin,
    result: message === CANNOT_JUDGE ? ("error" as const) : result,
    message: message || undefined,
  };
  return [properties.length > 0 ? { ...found, properties: Object.fromEntries(properties) } : found];
}

/** `told` is for the CEL policies, and without it the plugins are heard. */
async function hear(
  occasion: Occasion,
  request: AdmissionRequest,
  phases: readonly Phase[],
  told?: Map<string, PolicyFinding>,
) {
  const { engine, served, object, judges } = occasion;
  function substitute(link: Link): Link | undefined {
    const isAsked = judges.has(link.name) && link.variant !== "templates" && (link.origin === "cel") === Boolean(told);
    if (!isAsked) return undefined;
    return told ? telling(link, told) : withoutObject(link, served, object);
  }
  const results: PolicyResult[] = [];
  for (const phase of phases)
    results.push(...(await review(engine, `/${phase}`, request, { pastRefusals: true, substitute })).results);
  return results;
}

/** A CEL policy's violation is a failure whatever its actions. */
function celFindings(result: PolicyResult): Finding[] {
  const isViolation = result.outcome === "refused" || result.outcome === "would-refuse";
  const violation = isViolation && ({ result: "fail", message: summaryOf(result) } as const);
  const properties = result.auditAnnotations;
  return findingsOf([{ ...result, warnings: [] }]).map((found) => ({ ...found, ...violation, properties }));
}

function graded(finding: Finding, policy: PlannedLink): Finding {
  const { category, severity, scored } = reportingOf(policy);
  return {
    ...finding,
    result: finding.result === "fail" && !scored ? "warn" : finding.result,
    category,
    severity,
    scored,
  };
}

/** Plugins judge the object as if it were created again. CEL policies judge it as it is stored. */
export async function judgeStored(occasion: Occasion, { note, conceal }: Secrecy): Promise<Finding[]> {
  const { served, object, judges } = occasion;
  const request = { ...recreationOf(served, object), dryRun: true };
  const has = (isCel: boolean) => [...judges.values()].some(({ origin }) => (origin === "cel") === isCel);
  const asStored = has(true) && { ...request, object: cloneJson(object) };
  const told = new Map<string, PolicyFinding>();
  const ofCel = asStored ? await hear(occasion, asStored, ["validate", "mutate"], told) : [];
  const ofPlugins = has(false) ? await hear(occasion, request, ["mutate", "validate"]) : [];
  for (const version of new Set([object, request.object, asStored && asStored.object])) note(version);

  const shown = (text: string) =>
    conceal(text)
      .slice(0, MAX_MESSAGE_LENGTH)
      .replace(/\p{Surrogate}/gu, "");
  const findings = [
    ...findingsOf(ofPlugins),
    ...ofCel.flatMap((result) => {
      const [{ name }, own] = [result.policy, told.get(result.policy.name)];
      return (own ? toldFindings(own, name) : celFindings(result)).map((it) =>
        graded(it, judges.get(name) as PlannedLink),
      );
    }),
  ];
  return findings.map(({ message, properties, ...finding }) => ({
    ...finding,
    message: message && shown(message),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([key, text]) => [key, shown(text)])),
  }));
}
