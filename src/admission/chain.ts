import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import type { Original } from "./baseline.ts";
import { Call, type Occasion } from "./call.ts";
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

const ALLOWED: Verdict = Object.freeze({ allowed: true });

/** `undefined` where the policy has nothing to say in this way, as another variant of it has. */
type Judged = PolicyResult | undefined | Promise<PolicyResult | undefined>;

/** What a review can reach beyond its own route. */
export interface Setting extends Lookups {
  readonly routes: ReadonlyMap<string, Route<Link>>;
}

/**
 * One request on its way through the policies of one phase: those that enforce, then again the mutators among them that
 * have not seen a later one's change, then those on trial. It stays synchronous until a hook returns a promise.
 */
class Run implements Occasion {
  readonly guard: Guard | undefined;
  readonly tracksChanges: boolean;
  readonly goesOn: boolean;
  unedited: Original | undefined;
  built: Map<unknown, unknown> | undefined;
  endedMs: number | undefined;
  readonly #remarks = new Remarks();
  #labelled: Labelled | undefined;
  #conditions: Conditions | undefined;
  #edits: Edits | undefined;
  #patch: PatchOperation[] | undefined;
  #round: "first" | "again" | "trials" = "first";
  #at = 0;
  #hasFallback = false;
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

  go(): Verdict | Promise<Verdict> {
    for (let step; (!this.#remarks.refusal || this.goesOn) && (step = this.#next());) {
      const link = this.options?.substitute ? this.options.substitute(step.owner) : step.owner;
      if (!link) continue;
      const result = this.#judge(step, link);
      if (result instanceof Promise) {
        this.#shieldFrom(link);
        this.endedMs = undefined;
        return result.then((late) => this.#resume(step, late));
      }
      this.#record(step, result);
    }
    return this.#verdict();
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
    const mayGoOn = this.#remarks.refusal || this.#hasFallback || this.supervisor.isWanted();
    return mayGoOn ? this.go() : timeoutVerdict(step.owner.name);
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

/** Runs the route's policies that match, in order. The first refusal ends the chain, unless the options say otherwise. */
export function runChain(
  route: Route<Link>,
  request: AdmissionRequest,
  lookups: Setting,
  supervisor: Supervisor,
  options?: ChainOptions,
): Verdict | Promise<Verdict> {
  const steps = route.stepsFor(request, lookups.namespace);
  return steps.length === 0 ? ALLOWED : new Run(route.phase, steps, request, lookups, supervisor, options).go();
}
