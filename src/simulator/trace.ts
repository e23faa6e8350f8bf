// Explains a verdict: each policy's result, with what it read and wrote, and why the others did not run.
import type { PatchOperation } from "../admission/patch.ts";
import { rulesOfPhase } from "../admission/policy.ts";
import { reasonOf, summaryOf, type PolicyResult } from "../admission/result.ts";
import { ruleMatches } from "../admission/rules.ts";
import { skipOf } from "../admission/skipping.ts";
import type { Link } from "../admission/supervisor.ts";
import type { Engine } from "../engine/engine.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { notingScope } from "./trace-reads.ts";

export interface TraceStep {
  readonly plugin: string;
  readonly phase: Phase;
  /** The API server called it a second time, as the object had changed since the first. */
  readonly reinvoked?: boolean;
  readonly outcome: "passed" | "changed" | "refused" | "failed" | "warned" | "audited" | "exempted" | "skipped";
  /** Why it was skipped or exempted, or what it refused or failed with. */
  readonly reason?: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  readonly changes: readonly PatchOperation[];
  readonly milliseconds?: number;
}

function stepOf(result: PolicyResult): TraceStep {
  const { policy, phase, outcome, changes, ms } = result;
  const tried = policy.mode === "warn" ? "warned" : "audited";
  return {
    plugin: policy.name,
    phase,
    outcome: outcome === "would-refuse" || outcome === "would-change" ? tried : outcome,
    reason: reasonOf(result),
    reads: [],
    writes: [],
    changes: outcome === "changed" ? changes : [],
    milliseconds: ms && Number(ms.toFixed(3)),
  };
}

export class Tracer {
  readonly steps: TraceStep[] = [];
  readonly #noted = new Map<string, { reads: Set<string>; writes: string[] }>();
  readonly #untimed: (() => void)[] = [];

  constructor(private readonly engine: Engine) {}

  /** The link with a scope that notes what its plugin asks of the cluster. */
  readonly noting = (link: Link): Link => {
    const [reads, writes] = [new Set<string>(), [] as string[]];
    this.#noted.set(link.name, { reads, writes });
    const scope = notingScope(
      link.scope,
      (line) => reads.add(line),
      (line) => writes.push(line),
      (work) => this.#untimed.push(work),
    );
    return { ...link, scope };
  };

  /** Takes the results of one webhook's call. */
  add(results: readonly PolicyResult[], reinvoked: boolean): void {
    for (const work of this.#untimed.splice(0)) work();
    for (const result of results) {
      const { reads = [], writes = [] } = this.#noted.get(result.policy.name) ?? {};
      this.steps.push({ ...stepOf(result), reads: [...reads], writes, ...(reinvoked && { reinvoked }) });
    }
  }

  /** Ends a phase: adds the plugins that did not run, and puts the first round in the chain's order. */
  account(phase: Phase, request: AdmissionRequest, refuser: string | undefined): void {
    const ran = this.steps.splice(0);
    const firstRound = this.engine.links.flatMap((link): TraceStep[] => {
      const own = ran.filter((step) => step.phase === phase && !step.reinvoked && step.plugin === link.name);
      const rules = rulesOfPhase(link, phase);
      if (own.length > 0 || rules.length === 0) return own;
      const selecting = rules.filter((rule) => ruleMatches(rule, request));
      const skip = skipOf({ owner: link, selecting }, phase, request, this.engine.namespace);
      const unreached = refuser ? `${refuser} had already refused` : "the API server does not call it for this request";
      const unselected = skip?.outcome === "skipped" ? summaryOf(skip) : undefined;
      const reason = selecting.length === 0 ? "no rule matches" : (unselected ?? unreached);
      return [{ plugin: link.name, phase, outcome: "skipped", reason, reads: [], writes: [], changes: [] }];
    });
    const earlier = ran.filter((step) => step.phase !== phase);
    this.steps.push(...earlier, ...firstRound, ...ran.filter((step) => step.phase === phase && step.reinvoked));
  }
}
