import { ruleMatches } from "../../admission/rules.ts";
import type { AuditEvent } from "../../recording/audit-event.ts";
import { entriesOf } from "../../recording/read.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { reachesWebhooks } from "../server/ungated.ts";
import { convertedFor } from "../server/versions.ts";
import { AuditTrials } from "./audit-trials.ts";
import { compare } from "./compare.ts";
import { Summary, type Report } from "./summary.ts";
import type { Trial } from "./trial.ts";

/** Judges each review of the files again, in their order and one at a time. */
export async function replay(engine: OfflineEngine, files: readonly string[], limit: number): Promise<Report> {
  const summary = new Summary(limit, engine.secrets);
  const audit = new AuditTrials();
  const rules = engine.links.flatMap((link) => link.rules);
  const isCalled = (request: AdmissionRequest) =>
    reachesWebhooks(request, engine.ownNamespace) &&
    rules.some((rule) => ruleMatches(rule, request) || convertedFor(rule, request));

  /** Most of an audit log never concerned Sluice, under the old config or the new. */
  function trialOf(event: AuditEvent, place: string): Trial | undefined {
    const trial = audit.trialOf(event, place);
    const wasActedOn = trial?.was && (!trial.was.allowed || trial.was.patch?.length);
    return trial && (wasActedOn || isCalled(trial.request)) ? trial : undefined;
  }

  async function judge(trial: Trial): Promise<void> {
    try {
      summary.add(trial, await compare(engine, trial));
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      summary.add(trial, { doubt: "too-deep" });
    }
  }

  for (const file of files) {
    for await (const entry of entriesOf(file)) {
      if (entry.type === "review") {
        const { verdict: was, ...review } = entry.review;
        await judge({ ...review, place: entry.place, was, doubt: was.refusal?.fault && "recorded-fault" });
      } else if (entry.type === "event") {
        const trial = trialOf(entry.event, entry.place);
        if (trial) await judge(trial);
        else summary.totals.ignored++;
      } else {
        summary.say(entry.type, entry.message);
      }
    }
  }
  return summary.report();
}
