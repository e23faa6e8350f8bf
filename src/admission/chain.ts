import { nowMs } from "../base/clock.ts";
import { cloneJson, isObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import { isThenable } from "../sdk/decorator.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { Edits } from "./edits.ts";
import { diff } from "./patch.ts";
import { Remarks } from "./remarks.ts";
import { faultResult, hookResult, thrownResult, type PolicyResult } from "./result.ts";
import { ReviewContext } from "./review-context.ts";
import type { Route, Step } from "./routes.ts";
import type { NamespaceLookup } from "./selecting.ts";
import { skipOf } from "./skipping.ts";
import type { ChainOptions, Link, Supervisor } from "./supervisor.ts";
import { CROWDED, timeoutVerdict, type Verdict } from "./verdict.ts";

const ALLOWED: Verdict = Object.freeze({ allowed: true });

/** One call of a policy's hook. */
interface Call {
  readonly link: Link;
  readonly context: ReviewContext;
  /** What the hook was given: a copy, for a policy on trial. */
  readonly request: AdmissionRequest;
  /** The object before a mutator, where its changes are told apart. */
  readonly before: KubeObject | null;
  readonly startedMs: number;
}

/** One request on its way through the policies of one phase. It stays synchronous until a hook returns a promise. */
class Run {
  readonly #remarks = new Remarks();
  #edits: Edits | undefined;

  constructor(
    readonly phase: Phase,
    readonly steps: readonly Step<Link>[],
    readonly request: AdmissionRequest,
    readonly lookup: NamespaceLookup,
    readonly supervisor: Supervisor,
    readonly options: ChainOptions | undefined,
  ) {}

  from(first: number): Verdict | Promise<Verdict> {
    const remarks = this.#remarks;
    for (let at = first; at < this.steps.length && (!remarks.refusal || this.options?.pastRefusals); at++) {
      const step = this.steps[at] as Step<Link>;
      const link = this.options?.substitute ? this.options.substitute(step.owner) : step.owner;
      if (!link) continue;
      const result = this.#judge(step, link);
      if (result instanceof Promise) return result.then((late) => this.#resume(late, at + 1));
      this.#record(result);
    }
    return remarks.verdict(remarks.refusal ? undefined : this.#edits?.patch());
  }

  #resume(result: PolicyResult, next: number): Verdict | Promise<Verdict> {
    this.#record(result);
    return this.#remarks.refusal || this.supervisor.isWanted() ? this.from(next) : timeoutVerdict(result.policy.name);
  }

  #record(result: PolicyResult): void {
    this.#remarks.add(result);
    this.supervisor.record(result);
  }

  #judge(step: Step<Link>, link: Link): PolicyResult | Promise<PolicyResult> {
    const { phase } = this;
    let call: Call | undefined;
    try {
      const skip = skipOf(step, phase, this.request, this.lookup);
      if (skip) return skip;
      if (!this.supervisor.enter(link)) return faultResult(link, phase, "overloaded", CROWDED);
      const begun = (call = this.#begin(link));
      const returned = link.plugin[phase]?.(call.request, call.context);
      if (!isThenable(returned)) return this.#end(call);
      return Promise.resolve(returned).then(
        () => this.#end(begun),
        (error: unknown) => this.#end(begun, { error }),
      );
    } catch (error) {
      return call ? this.#end(call, { error }) : thrownResult(link, phase, error);
    }
  }

  #begin(link: Link): Call {
    const enforces = link.mode === "enforce";
    const request = enforces ? this.request : cloneJson(this.request);
    let before: KubeObject | null = null;
    if (this.phase === "mutate" && request.object) {
      if (enforces) (this.#edits ??= new Edits(request, this.steps)).handTo(link);
      if (!enforces) before = this.request.object;
      else if (this.options?.tracksChanges || this.options?.pastRefusals) before = cloneJson(request.object);
    }
    const context = new ReviewContext(link.scope, request, this.supervisor, enforces);
    return { link, context, request, before, startedMs: nowMs() };
  }

  #end({ link, context, request, before, startedMs }: Call, thrown?: { error: unknown }): PolicyResult {
    const ms = nowMs() - startedMs;
    const lostObject = (before ?? this.#edits) && !thrown && !context.denials && !isObject(request.object);
    const error = lostObject ? { error: new Error("it replaced request.object with no object") } : thrown;
    const result = hookResult(link, this.phase, context, error);
    result.ms = ms;
    if (before && result.code !== undefined) {
      // Those that follow must not see half of its work.
      request.object = before;
    } else if (before) {
      result.changes = cloneJson(diff(before, request.object as KubeObject));
      if (result.changes.length > 0) result.outcome = link.mode === "enforce" ? "changed" : "would-change";
    }
    return result;
  }
}

/** Runs the route's policies that match, in order. The first refusal ends the chain, unless the options say otherwise. */
export function runChain(
  route: Route<Link>,
  request: AdmissionRequest,
  lookup: NamespaceLookup,
  supervisor: Supervisor,
  options?: ChainOptions,
): Verdict | Promise<Verdict> {
  const steps = route.stepsFor(request);
  return steps.length === 0 ? ALLOWED : new Run(route.phase, steps, request, lookup, supervisor, options).from(0);
}
