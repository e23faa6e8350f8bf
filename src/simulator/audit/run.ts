import type { SourceFlags } from "../../services/open-source.ts";
import { messageOf } from "../../base/errors.ts";
import { isApiError } from "../../kube/api-error.ts";
import { groupOf, qualifiedResource, type ServedKind } from "../../kube/objects.ts";
import { openEngine, type OfflineEngine } from "../open-engine.ts";
import { Exit, print } from "../terminal.ts";
import { printable } from "../text.ts";
import { auditObject, type Audited } from "./findings.ts";
import { FORMATS } from "./formats.ts";
import { auditedKinds, hasJudgedChildren } from "./kinds.ts";
import { emptySummary } from "../../background/reports/policy-report.ts";
import { ProgressBar } from "./progress.ts";
import { standingReports } from "./standing-reports.ts";
import { COUNTED_ALREADY } from "../../background/reports/resubmit.ts";

export interface AuditFlags extends SourceFlags {
  readonly config?: string;
  readonly clusterPolicies?: boolean;
  readonly namespace?: string;
  readonly sluiceNamespace?: string;
  readonly as?: string;
  readonly asGroup?: string[];
  readonly output: keyof typeof FORMATS;
}

async function progressBar({ source }: OfflineEngine, kinds: readonly ServedKind[], namespace?: string) {
  if (!process.stderr.isTTY) return undefined;
  // A kind that cannot be counted cannot be listed either, which is reported then.
  const counts = await Promise.all(kinds.map((kind) => source.count(kind, namespace).catch(() => 0)));
  return new ProgressBar(
    process.stderr,
    counts.reduce((sum, count) => sum + count, 0),
  );
}

async function audit(
  engine: OfflineEngine,
  { namespace, as: user, asGroup: groups, output }: AuditFlags,
): Promise<number> {
  const creator = user || groups ? { user, groups } : undefined;
  const { kinds: all, rules, unlisted } = await auditedKinds(engine);
  const kinds = all.filter(({ namespaced }) => namespaced || !namespace);
  const bar = await progressBar(engine, kinds, namespace);
  const format = FORMATS[output](
    output === "policyreport" ? await standingReports(engine.source, namespace) : undefined,
  );
  const summary = emptySummary();

  for (const kind of kinds) {
    const options = { creator, withChildren: hasJudgedChildren(kind, rules) };
    try {
      for await (const page of engine.source.pages(kind, { namespace })) {
        const audited: Audited[] = [];
        for (const object of page) {
          bar?.advance(qualifiedResource(kind));
          if (!object.metadata.deletionTimestamp) audited.push(await auditObject(engine, kind, object, options));
        }
        for (const { result } of audited) summary[result]++;
        bar?.clear();
        await print(format.page(audited));
      }
    } catch (error) {
      // Some kinds, such as access reviews, are only ever created.
      if (!isApiError(error, 405))
        unlisted.push({ group: groupOf(kind.apiVersion), cause: `${qualifiedResource(kind)}: ${messageOf(error)}` });
    }
  }

  bar?.clear();
  await print(format.end(summary, unlisted));
  for (const { cause } of unlisted) console.error(`sluice: the audit is incomplete: ${printable(cause)}`);
  if (unlisted.length + summary.error > 0) return Exit.broken;
  return summary.fail > 0 ? Exit.refused : Exit.admitted;
}

/** Resolves to the exit code. */
export async function runAudit(flags: AuditFlags): Promise<number> {
  const { config = { version: 1 }, clusterPolicies, state, kubeconfig } = flags;
  const engine = await openEngine({
    config,
    clusterPolicies,
    state,
    kubeconfig,
    live: true,
    ownNamespace: flags.sluiceNamespace,
    without: COUNTED_ALREADY,
  });
  return audit(engine, flags).finally(() => engine.close());
}
