import { messageOf } from "../base/errors.ts";
import { selectFields, type Selection } from "../kube/field-paths.ts";
import { isObject, type JsonObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import { Baseline } from "./baseline.ts";
import { isThenable } from "../sdk/decorator.ts";
import { isRefusal } from "../sdk/refusal.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { ReviewContext, type Remarks } from "./review-context.ts";
import type { Route, Step } from "./routes.ts";
import type { NamedPlugin } from "./rules.ts";
import type { PluginScope, Supervisor } from "./scope.ts";
import { ruleSelects, type NamespaceLookup } from "./selecting.ts";
import { faultVerdict, timeoutVerdict, type Verdict } from "./verdict.ts";

export interface Link extends NamedPlugin {
  readonly scope: PluginScope;
}

export interface Chain {
  readonly links: readonly Link[];
  readonly namespace: NamespaceLookup;
  /** Hears of each hook that throws, for the log. */
  readonly onError: (plugin: string, error: unknown) => void;
}

const ALLOWED: Verdict = Object.freeze({ allowed: true });

const selections = new WeakMap<readonly Step[], Selection>();

/** What these mutators may change between them. A route returns the same list of steps each time, so this is kept. */
function changedBy({ links }: Chain, steps: readonly Step[]): Selection {
  let selection = selections.get(steps);
  if (!selection) {
    const declared = steps.map(({ owner }) => links[owner]?.plugin.changes);
    selections.set(
      steps,
      (selection = declared.includes(undefined) || selectFields(declared.flatMap((paths) => paths ?? []))),
    );
  }
  return selection;
}

/** One request on its way through the plugins of one phase. It stays synchronous until a hook returns a promise. */
class Run implements Remarks {
  warnings: Remarks["warnings"];
  auditAnnotations: Remarks["auditAnnotations"];
  #baseline: Baseline | undefined;
  #mayShareValues = false;

  constructor(
    readonly chain: Chain,
    readonly phase: Phase,
    readonly steps: readonly Step[],
    readonly request: AdmissionRequest,
    readonly supervisor: Supervisor,
  ) {}

  from(first: number): Verdict | Promise<Verdict> {
    const { chain, phase, request } = this;
    for (let at = first; at < this.steps.length; at++) {
      const { owner, selecting } = this.steps[at] as Step;
      const link = chain.links[owner] as Link;
      const context = new ReviewContext(link.scope, request, this.supervisor, this);
      try {
        if (selecting && !selecting.some((rule) => ruleSelects(rule, request, chain.namespace))) continue;
        if (phase === "mutate" && request.object) this.#prepareFor(link, request.object);
        this.supervisor.enter(owner);
        const result = link.plugin[phase]?.(request, context);
        if (isThenable(result)) return this.#resume(result, link, context, at);
        const refused = this.#refusalOf(link, context);
        if (refused) return refused;
      } catch (error) {
        return this.#thrown(link, context, error);
      }
    }
    return this.#allowed();
  }

  #prepareFor(mutator: Link, object: KubeObject): void {
    this.#baseline ??= new Baseline(object, changedBy(this.chain, this.steps));
    if (this.#mayShareValues) this.request.object = this.#baseline.detachAdditions(object) as KubeObject;
    this.#mayShareValues = !mutator.isBuiltIn;
  }

  async #resume(pending: PromiseLike<unknown>, link: Link, context: ReviewContext, at: number): Promise<Verdict> {
    try {
      await pending;
      const refused = this.#refusalOf(link, context);
      if (refused) return refused;
    } catch (error) {
      return this.#thrown(link, context, error);
    }
    return this.supervisor.isWanted() ? this.from(at + 1) : timeoutVerdict(link.name);
  }

  #refusalOf({ name }: Link, context: ReviewContext): Verdict | undefined {
    const { denials, code } = context;
    context.hasEnded = true;
    if (denials) {
      const message = denials.join("; ") || `refused by the plugin ${name}`;
      const isFailureCode = Number.isInteger(code) && code >= 400 && code < 600;
      return this.#remarked({ allowed: false, refusal: { code: isFailureCode ? code : 403, message, plugin: name } });
    }
    if (this.#baseline && !isObject(this.request.object)) throw new Error("it replaced request.object with no object");
    return undefined;
  }

  #thrown(link: Link, context: ReviewContext, error: unknown): Verdict {
    if (isRefusal(error)) context.deny(error.message, { code: error.code });
    const refused = isRefusal(error) && this.#refusalOf(link, context);
    if (refused) return refused;
    if (context.remainingMs < 1) return timeoutVerdict(link.name);
    this.chain.onError(link.name, error);
    return this.#remarked(faultVerdict("error", link.name, `failed: ${messageOf(error)}`));
  }

  #allowed(): Verdict {
    const patch = this.#baseline && this.#baseline.patchTo(this.request.object as JsonObject);
    return {
      allowed: true,
      patch: patch?.length ? patch : undefined,
      warnings: this.warnings,
      auditAnnotations: this.auditAnnotations,
    };
  }

  #remarked(verdict: Verdict): Verdict {
    return { ...verdict, warnings: this.warnings, auditAnnotations: this.auditAnnotations };
  }
}

/** Runs the route's plugins that match, in order. The first refusal ends the chain. */
export function runChain(
  chain: Chain,
  route: Route,
  request: AdmissionRequest,
  supervisor: Supervisor,
): Verdict | Promise<Verdict> {
  const steps = route.stepsFor(request);
  return steps.length === 0 ? ALLOWED : new Run(chain, route.phase, steps, request, supervisor).from(0);
}
