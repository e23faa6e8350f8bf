import { nowMs } from "../base/clock.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import type { Original } from "./baseline.ts";
import { Call } from "./call.ts";
import { callCel, type CelOccasion } from "./cel-call.ts";
import { Conditions } from "./conditions.ts";
import { Edits } from "./edits.ts";
import { guardFor, type Guard } from "./immutable.ts";
import { Labelled, type Lookups } from "./labelled.ts";
import type { PatchOperation } from "./patch.ts";
import { Remarks } from "./remarks.ts";
import { faultResult, thrownResult, type PolicyResult } from "./result.ts";
import type { Route, Step } from "./routes.ts";
import { ruleSelects } from "./selecting.ts";
import { skipOf } from "./skipping.ts";
import type { ChainOptions, Link, Supervisor } from "./supervisor.ts";
import { hearTemplate, templateResult, type Hear } from "./templates.ts";
import { CROWDED, timeoutVerdict, type Verdict } from "./verdict.ts";

/** `undefined` where there is nothing to record: another variant of the policy speaks, or its pass has been counted. */
type Judged = PolicyResult | undefined | Promise<PolicyResult | undefined>;

/** What a review can reach beyond its own route. */
export interface Setting extends Lookups {
  readonly routes: ReadonlyMap<string, Route<Link>>;
}

/** With fewer CEL policies than this, reviews gain nothing by going through them abreast. */
const MANY_CEL = 8;

/** A tenant's time is counted review by review. */
const isPlainCel = (step: Step<Link> | undefined) => step?.owner.origin === "cel" && step.owner.tenant === undefined;

/** A chain that its caller may advance one policy at a time. It must call `go` before it turns to the event loop. */
export interface Walk {
  /** It has run all that comes before a long row of CEL policies, if there is one. */
  reachesCel(): boolean;
  readonly isAtCel: boolean;
  /** Runs the next policy, timed from then. Returns when that ended. */
  stepFrom(startMs: number): number;
  /** Runs the rest. */
  go(): Verdict | Promise<Verdict>;
}

/**
 * One request on its way through the policies of one phase: those that enforce, then again the mutators among them that
 * have not seen a later one's change, then those on trial. It stays synchronous until a hook returns a promise.
 */
class Run implements CelOccasion, Walk {
  readonly guard: Guard | undefined;
  readonly tracksChanges: boolean;
  readonly goesOn: boolean;
  unedited: Original | undefined;
  built: Map<unknown, unknown> | undefined;
  endedMs: number | undefined;
  blank: CelOccasion["blank"];
  readonly #remarks = new Remarks();
  #labelled: Labelled | undefined;
  #conditions: Conditions | undefined;
  #edits: Edits | undefined;
  #patch: PatchOperation[] | undefined;
  #round: "first" | "again" | "trials" = "first";
  #at = 0;
  #hasFallback = false;
  /** The rest of the chain, after a hook that has not ended. */
  #pending: Promise<Verdict> | undefined;
  /** Enforcing policies hear a template apart from trials, which must not hold them up. */
  #template: { round: string; heard: Promise<PolicyResult[]> | undefined } | undefined;

  constructor(
    readonly phase: Phase,
    readonly steps: readonly Step<Link>[],
    readonly request: AdmissionRequest,
    readonly lookups: Setting,
    readonly supervisor: Supervisor,
    readonly options: ChainOptions | undefined,
  ) {
    this.guard = phase === "mutate" ? guardFor(request) : undefined;
    this.unedited = supervisor.original;
    this.goesOn = options?.pastRefusals ?? false;
    this.tracksChanges = this.goesOn || (options?.tracksChanges ?? false);
  }

  get isAtCel(): boolean {
    return this.#mayGoOn && isPlainCel(this.steps[this.#at]);
  }

  reachesCel(): boolean {
    if (this.phase !== "validate" || !isPlainCel(this.steps.at(-MANY_CEL))) return false;
    while (!this.isAtCel && this.#step());
    return this.isAtCel;
  }

  stepFrom(startMs: number): number {
    this.endedMs = startMs;
    this.#step();
    const { endedMs = nowMs() } = this;
    this.endedMs = undefined;
    return endedMs;
  }

  go(): Verdict | Promise<Verdict> {
    while (this.#step());
    const pending = this.#pending;
    this.#pending = undefined;
    return pending ?? this.#verdict();
  }

  get #mayGoOn(): boolean {
    return !this.#pending && (!this.#remarks.refusal || this.goesOn);
  }

  /** False if there was none to take. */
  #step(): boolean {
    const step = this.#mayGoOn && this.#next();
    if (!step) return false;
    const link = this.options?.substitute ? this.options.substitute(step.owner) : step.owner;
    if (!link) return true;
    const result = this.#judge(step, link);
    if (result instanceof Promise) {
      this.#shieldFrom(link);
      this.endedMs = undefined;
      this.#pending = result.then((late) => this.#resume(step, late));
    } else this.#record(step, result);
    return true;
  }

  #next(): Step<Link> | undefined {
    const step = this.steps[this.#at];
    if (this.#round !== "trials" && step?.owner.mode !== "enforce") {
      const isRepeating = this.#round === "first" && this.#edits?.hasOutdated;
      this.#round = isRepeating ? "again" : "trials";
      if (isRepeating) this.#at = 0;
      return this.#next();
    }
    this.#at++;
    return step && this.#round === "again" && !this.#edits?.isOutdated(step) ? this.#next() : step;
  }

  #verdict(): Verdict {
    return this.#remarks.verdict(this.#remarks.refusal ? undefined : (this.#patch ??= this.#edits?.patch()));
  }

  /** A policy on trial that stalls or ends its thread must not cost the verdict. */
  #shieldFrom({ mode }: Link): void {
    if (mode === "enforce" || this.#hasFallback) return;
    this.#hasFallback = true;
    this.supervisor.fallBackOn(this.#verdict());
  }

  #resume(step: Step<Link>, result: PolicyResult | undefined): Verdict | Promise<Verdict> {
    this.#record(step, result);
    const isInTime = this.#remarks.refusal || this.#hasFallback || this.supervisor.isWanted();
    return isInTime ? this.go() : timeoutVerdict(step.owner.name);
  }

  #record(step: Step<Link>, result: PolicyResult | undefined): void {
    if (!result) return;
    if (result.ms !== undefined && result.code === undefined && this.#round !== "trials") this.#edits?.takeBack(step);
    this.#remarks.add(result, this.request);
    if (this.#round !== "again" || result.outcome === "changed" || result.code !== undefined)
      this.supervisor.record(result);
  }

  #judge(step: Step<Link>, link: Link): Judged {
    const { phase, request } = this;
    try {
      if (step.selecting || link.exemptions.length > 0) {
        const labelled = (this.#labelled ??= new Labelled(request, this.lookups));
        const fetching = labelled.fetchFor(step);
        if (fetching) return fetching.then(() => this.#judge(step, link));
        const skip = skipOf(step, phase, request, labelled.namespace, labelled.parent);
        if (skip) return link.variant && skip.outcome === "skipped" ? undefined : skip;
      }
      if (link.variant === "templates") return this.#judgeTemplate(link);
      const unmet = step.conditional && link.testConditions && this.#unmet(step, link);
      if (unmet) return unmet instanceof Promise ? unmet.then(() => this.#judge(step, link)) : unmet;
      if (link.origin === "module") this.#shieldFrom(link);
      if (!this.supervisor.enter(link)) return faultResult(link, phase, "overloaded", CROWDED);
      if (phase === "validate" && link.origin === "cel") return callCel(link, this);
      if (phase === "mutate" && request.object && link.mode === "enforce")
        (this.#edits ??= new Edits(request, this.steps)).handTo(link);
      return new Call(link, this).run();
    } catch (error) {
      return thrownResult(link, phase, error);
    }
  }

  #unmet({ conditional = [], isPreselected }: Step<Link>, link: Link) {
    if (isPreselected && !this.options?.testsConditions) return undefined;
    const { phase, request } = this;
    const lookup = this.#labelled?.namespace ?? this.lookups.namespace;
    const rules = isPreselected ? conditional : conditional.filter((rule) => ruleSelects(rule, request, lookup));
    return (this.#conditions ??= new Conditions(phase, request)).skipOf(link, rules);
  }

  #judgeTemplate(link: Link): Judged {
    this.#shieldFrom(link);
    if (this.#template?.round !== this.#round) {
      const alike = this.steps.filter(({ owner }) => owner.variant === "templates" && owner.mode === link.mode);
      const names = new Set(alike.map(({ owner }) => owner.name));
      this.#template = { round: this.#round, heard: hearTemplate(this.request, names, this.#hear.bind(this)) };
    }
    return this.#template.heard?.then(
      (heard) => templateResult(link, heard),
      (error: unknown) => thrownResult(link, this.phase, error),
    );
  }

  async #hear(...[phase, request, takes]: Parameters<Hear>): ReturnType<Hear> {
    const { supervisor, lookups } = this;
    const results: PolicyResult[] = [];
    const listener: Supervisor = {
      deadlineMs: supervisor.deadlineMs,
      enter: (link) => supervisor.enter(link),
      isWanted: () => supervisor.isWanted(),
      record: (result) => results.push(result),
      claimWrite: () => false,
      fallBackOn: () => undefined,
    };
    const options = { pastRefusals: true, substitute: (link: Link) => (takes(link) ? link : undefined) };
    await runChain(lookups.routes.get(`/${phase}`) as Route<Link>, request, lookups, listener, options);
    return results;
  }
}

/** The route's policies that match, in order. The first refusal ends the chain, unless the options say otherwise. */
export function beginChain(
  route: Route<Link>,
  request: AdmissionRequest,
  lookups: Setting,
  supervisor: Supervisor,
  options?: ChainOptions,
): Walk {
  return new Run(route.phase, route.stepsFor(request, lookups.namespace), request, lookups, supervisor, options);
}

export const runChain = (...given: Parameters<typeof beginChain>) => beginChain(...given).go();
