// The front's side of the decision log: it adds the trace id, and writes once the answers have left.
import { Counter, type Registry } from "prom-client";
import { parseReview } from "../../admission/parse-review.ts";
import type { Verdict } from "../../admission/verdict.ts";
import type { Logger } from "../../base/log.ts";
import type { Config } from "../../plan/config/schema.ts";
import type { Caller, Entry } from "../pool/ledger.ts";
import { RouteBit } from "../pool/route-ids.ts";
import { DecisionBudget } from "./budget.ts";
import { subjectOf, type Decision } from "./decision.ts";

const TRACE_ID = /^[0-9a-f]{2}-([0-9a-f]{32})-/;

export class DecisionLog {
  readonly budget = new DecisionBudget();
  /** Hears of each refusal of a controller's pod. */
  onPodRefused: ((decision: Decision, caller: Caller) => void) | undefined;
  readonly #dropped: Counter;
  #settings: Config["decisionLog"] | undefined;
  #refilledMs = 0;
  #waiting: { caller: Caller; read: () => Decision[] }[] = [];

  constructor(
    private readonly log: Logger,
    registry: Registry,
  ) {
    this.#dropped = new Counter({
      name: "sluice_decisions_dropped_total",
      help: "Lines left out of the decision log, to keep its rate.",
      registers: [registry],
    });
  }

  follow(settings: Config["decisionLog"]): void {
    const isFirst = !this.#settings;
    this.#settings = settings;
    this.budget.configure(settings.enabled || settings.events, settings.sampleRatio);
    if (isFirst) this.#refill();
  }

  /** Call it often while there are reviews. */
  look(now: number): void {
    if (now - this.#refilledMs < 1000) return;
    this.#refilledMs = now;
    this.#refill();
  }

  /** From a worker, as JSON. */
  add({ caller, route }: Entry, decisions: string): void {
    this.#later(caller, () => (route & RouteBit.isRehearsal ? [] : (JSON.parse(decisions) as Decision[])));
  }

  /** For a review that the front ends. It reads `body`, which a worker has found sound, only for the line. */
  addFault(caller: Caller, { refusal }: Verdict, uid: string, body: () => string | undefined): void {
    if (!this.budget.isOn || !this.budget.take(true)) return;
    const text = body();
    const fault = {
      decision: "failed",
      policy: refusal?.plugin,
      code: refusal?.code,
      message: refusal?.message,
      uid,
    } as const;
    this.#later(caller, () => [{ ...fault, ...(text && subjectOf(parseReview(text).request)) }]);
  }

  #later(caller: Caller, read: () => Decision[]): void {
    if (this.#waiting.push({ caller, read }) === 1) setImmediate(() => this.#write());
  }

  #write(): void {
    for (const { caller, read } of this.#waiting.splice(0)) {
      const traceId = TRACE_ID.exec(caller.traceparent ?? "")?.[1];
      for (const decision of read()) {
        const { owner, ...line } = decision;
        if (this.#settings?.enabled) this.log.info({ ...line, traceId }, "decision");
        if (owner && line.decision === "refused" && !line.dryRun && this.#settings?.events)
          this.onPodRefused?.(decision, caller);
      }
    }
  }

  #refill(): void {
    const dropped = this.budget.refill(this.#settings?.maxPerSecond ?? 0);
    if (dropped === 0 || !this.#settings?.enabled) return;
    this.#dropped.inc(dropped);
    this.log.warn({ dropped }, "decisions were left out of the log, past decisionLog.maxPerSecond");
  }
}
