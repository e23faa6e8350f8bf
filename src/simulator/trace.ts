// Explains a verdict. Each review gets its own wrapped copy of the chain, so the chain itself knows nothing of this.
import type { Chain, Link } from "../admission/chain.ts";
import { whenEnded, wrapHooks, type Decorator } from "../sdk/decorator.ts";
import { diff, type PatchOperation } from "../admission/patch.ts";
import { isRefusal } from "../sdk/refusal.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import type { ReviewContext } from "../admission/review-context.ts";
import { ruleMatches, rulesOfPhase } from "../admission/rules.ts";
import { ruleSelects } from "../admission/selecting.ts";
import { messageOf } from "../base/errors.ts";
import { cloneJson, isObject } from "../kube/json.ts";
import { notingScope } from "./trace-reads.ts";

export interface TraceStep {
  readonly plugin: string;
  readonly phase: Phase;
  /** The API server called it a second time, as the object had changed since the first. */
  readonly reinvoked?: boolean;
  outcome: "passed" | "changed" | "refused" | "failed" | "warned" | "audited" | "exempted" | "skipped";
  /** Why it was skipped or exempted, or what it refused or failed with. */
  reason?: string;
  reads: string[];
  writes: string[];
  changes: PatchOperation[];
  milliseconds?: number;
}

/** Views of the cluster whose plugin's own hook has been reached. Each traced call has its own, through every decorator. */
const entered = new WeakSet<object>();

/** Goes inside all other decorators, and so shows when one of them has kept a request from the plugin. */
export const notingEntry: Decorator = (plugin) =>
  wrapHooks(plugin, (hook) => (request, context) => {
    entered.add(context.cluster);
    return hook(request, context);
  });

const emptyStep = (plugin: string, phase: Phase) => ({ plugin, phase, reads: [], writes: [], changes: [] });

function ending(
  context: ReviewContext,
  changed: boolean,
  thrown?: { error: unknown },
): Pick<TraceStep, "outcome" | "reason"> {
  if (thrown) return { outcome: isRefusal(thrown.error) ? "refused" : "failed", reason: messageOf(thrown.error) };
  if (context.denials) return { outcome: "refused", reason: context.denials.join("; ") };
  if (!context.overruled && !entered.has(context.cluster))
    return { outcome: "skipped", reason: "its profile spares this namespace or user" };
  return { outcome: context.overruled ?? (changed ? "changed" : "passed") };
}

export class Tracer {
  readonly steps: TraceStep[] = [];

  constructor(
    private readonly plain: Chain,
    private readonly notesReads: boolean,
  ) {}

  /** A chain for one call. */
  chain(reinvoked: boolean): Chain {
    return { ...this.plain, links: this.plain.links.map((link) => this.#traced(link, reinvoked)) };
  }

  /** Ends a phase: adds the plugins that did not run, and puts the first round in the chain's order. */
  account(phase: Phase, request: AdmissionRequest): void {
    const ran = this.steps.splice(0);
    const isFirstRound = (step: TraceStep) => step.phase === phase && !step.reinvoked;
    const stopper = ran.find(({ outcome }) => outcome === "refused" || outcome === "failed");
    const firstRound = this.plain.links.flatMap(({ name, plugin }): TraceStep[] => {
      const own = ran.filter((step) => isFirstRound(step) && step.plugin === name);
      const rules = rulesOfPhase(plugin, phase);
      if (own.length > 0 || rules.length === 0) return own;
      const matching = rules.filter((rule) => ruleMatches(rule, request));
      let reason = stopper
        ? `${stopper.plugin} had already refused`
        : "the API server does not call it for this request";
      if (matching.length === 0) reason = "no rule matches";
      else if (!matching.some((rule) => ruleSelects(rule, request, this.plain.namespace))) {
        const byObject = matching.some((it) =>
          ruleSelects({ ...it, namespaceSelector: undefined }, request, this.plain.namespace),
        );
        reason = `its ${byObject ? "namespaceSelector" : "objectSelector"} does not match`;
      }
      return [{ ...emptyStep(name, phase), outcome: "skipped", reason }];
    });
    const earlier = ran.filter((step) => step.phase !== phase);
    this.steps.push(...earlier, ...firstRound, ...ran.filter((step) => step.phase === phase && step.reinvoked));
  }

  #traced({ name, plugin, scope }: Link, reinvoked: boolean): Link {
    const reads = new Set<string>();
    const writes: string[] = [];
    const untimed: (() => void)[] = [];
    return {
      name,
      scope: !this.notesReads
        ? { ...scope, cluster: { ...scope.cluster } }
        : notingScope(
            scope,
            (line) => reads.add(line),
            (line) => writes.push(line),
            (work) => untimed.push(work),
          ),
      plugin: wrapHooks(plugin, (hook, phase) => (request, context) => {
        // This stands if the hook never ends.
        const step: TraceStep = { ...emptyStep(name, phase), outcome: "failed", reason: "it ran out of time" };
        this.steps.push(reinvoked ? Object.assign(step, { reinvoked }) : step);
        const before = phase === "mutate" ? cloneJson(request.object) : null;
        const startedMs = performance.now();
        return whenEnded(
          () => hook(request, context),
          (thrown) => {
            const milliseconds = Number((performance.now() - startedMs).toFixed(3));
            for (const work of untimed) work();
            const changes = before && isObject(request.object) ? cloneJson(diff(before, request.object)) : [];
            const { outcome, reason } = ending(context as ReviewContext, changes.length > 0, thrown);
            Object.assign(step, { outcome, reason, reads: [...reads], writes, changes, milliseconds });
            if (thrown) throw thrown.error;
          },
        );
      }),
    };
  }
}
