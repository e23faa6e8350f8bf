// Judges a trial once, and watches which plugin does what.
import type { PatchOperation } from "../../admission/patch.ts";
import { rulesOfPhase } from "../../admission/policy.ts";
import { REVIEW_VERSIONS } from "../../admission/response.ts";
import { ruleMatches } from "../../admission/rules.ts";
import type { Link } from "../../admission/supervisor.ts";
import type { Verdict } from "../../admission/verdict.ts";
import type { Judgement, ReviewOptions } from "../../engine/local.ts";
import { cloneJson, own, parseJson, stringifyJson } from "../../kube/json.ts";
import { locate } from "../../admission/pointer.ts";
import { withStandIns } from "../../recording/redact/stand-ins.ts";
import { isThenable, wrapHooks, type Hook } from "../../sdk/decorator.ts";
import type { AdmissionRequest, Phase } from "../../sdk/request.ts";
import { admit } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { concealerOf } from "../secrets/requests.ts";
import { convertedFor } from "../server/versions.ts";
import { concealInLogs } from "../terminal.ts";
import type { Trial } from "./trial.ts";

export interface Run {
  readonly verdict: Verdict;
  /** Some plugin that the cluster would ask could not be asked. */
  readonly isUnjudged?: boolean;
  readonly ran: ReadonlySet<string>;
  /** The paths that each mutator changed. */
  readonly edits: readonly { readonly plugin: string; readonly path: string }[];
  /** The removed values that plugins looked at. */
  readonly reads: readonly { readonly plugin: string; readonly pointer: string }[];
}

type Judged = Judgement & Pick<Run, "isUnjudged">;

/** Sees which plugin looks at which removed value. */
class Observer {
  readonly reads: Run["reads"][number][] = [];
  #running: string | undefined;

  /** Only a hook's own looks count: the chain reads every value, to see what the hook has edited. */
  observing(link: Link): Link {
    const leave = () => void (this.#running = undefined);
    const plugin = wrapHooks(link.plugin, (hook) => (request, context) => {
      this.#running = link.name;
      let returned: ReturnType<Hook> | undefined;
      try {
        return (returned = hook(request, context));
      } finally {
        if (isThenable(returned)) void returned.then(leave, leave);
        else leave();
      }
    });
    return { ...link, plugin };
  }

  watch(request: AdmissionRequest, pointer: string, other?: (standIn: string) => string): void {
    const place = locate({ request }, pointer);
    let value = place && own(place.parent, place.key);
    if (!place || typeof value !== "string") return;
    if (other) value = withStandIns(value, other);
    let isOriginal = true;
    Object.defineProperty(place.parent, place.key, {
      get: () => {
        const plugin = this.#running;
        const last = this.reads.at(-1);
        if (isOriginal && plugin && (last?.plugin !== plugin || last.pointer !== pointer))
          this.reads.push({ plugin, pointer });
        return value;
      },
      set: (next: unknown) => {
        isOriginal &&= next === value;
        value = next;
      },
    });
  }
}

/** As a caller would get it, and as it was recorded. */
const asSent = (patch: Verdict["patch"]) => (patch ? (parseJson(stringifyJson(patch)) as PatchOperation[]) : []);

/** Both phases. Like the audit log, the verdict's patch strings together those of the single calls. */
async function throughServer(
  engine: OfflineEngine,
  options: ReviewOptions,
  request: AdmissionRequest,
): Promise<Judged> {
  const { object, operation, subResource, namespace, userInfo, dryRun } = request;
  const patch: PatchOperation[] = [];
  const observed: OfflineEngine = {
    ...engine,
    async review(path, sent, given) {
      const verdict = await engine.review(path, Object.assign(sent, { userInfo, dryRun }), { ...given, ...options });
      patch.push(...asSent(verdict.patch));
      return verdict;
    },
  };
  const asReview = () => admit(observed, { apiVersion: REVIEW_VERSIONS[0], kind: "AdmissionReview", request });
  // A new object also goes through the server's own mutators, unless its kind is unknown to the state.
  const {
    allowed,
    code = 403,
    message = "",
    plugin,
    fault,
    results,
    isUnjudged,
  } = await (object && operation === "CREATE" && !subResource
    ? admit(observed, object, { namespace, pod: false }).catch((error: unknown) =>
        error instanceof ManifestFault ? asReview() : Promise.reject(error),
      )
    : asReview());
  if (isUnjudged) return { allowed, results, isUnjudged };
  return allowed ? { allowed, patch, results } : { allowed, refusal: { code, message, plugin, fault }, results };
}

/** A recording holds the one version that the old config asked for. */
async function asRecorded(
  engine: OfflineEngine,
  options: ReviewOptions,
  request: AdmissionRequest,
  phase: Phase,
): Promise<Judged> {
  const verdict = await engine.review(`/${phase}`, request, options);
  const wantsAnother = (link: Link) => {
    const rules = link.mode === "enforce" ? rulesOfPhase(link, phase) : [];
    return rules.some((rule) => convertedFor(rule, request)) && !rules.some((rule) => ruleMatches(rule, request));
  };
  return { ...verdict, isUnjudged: verdict.allowed && engine.links.some(wantsAnother) };
}

/** `other` gives what to try in the place of each removed value. The trial is left as it is. */
export async function run(engine: OfflineEngine, trial: Trial, other?: (standIn: string) => string): Promise<Run> {
  const observer = new Observer();
  // Without the plugins that another call of the same request had, a review is compared with its like.
  const substitute = (link: Link) => (trial.elsewhere?.includes(link.name) ? undefined : observer.observing(link));
  const options = { tracksChanges: true, substitute };
  const request = cloneJson(trial.request);
  concealInLogs(concealerOf(engine.secrets, trial.request));
  for (const pointer of trial.removed ?? []) observer.watch(request, pointer, other);
  const { results, isUnjudged, ...verdict } = await (trial.phase
    ? asRecorded(engine, options, request, trial.phase)
    : throughServer(engine, options, request));
  const edited = results.filter(({ outcome }) => outcome === "changed");
  return {
    verdict: { ...verdict, patch: asSent(verdict.patch) },
    isUnjudged,
    ran: new Set(results.map(({ policy }) => policy.name)),
    edits: edited.flatMap(({ policy, changes }) => changes.map(({ path }) => ({ plugin: policy.name, path }))),
    reads: observer.reads,
  };
}
