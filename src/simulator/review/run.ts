import type { SourceFlags } from "../../services/open-source.ts";
import type { AdmitOptions } from "../admit.ts";
import { openEngine } from "../open-engine.ts";
import { withoutSecrets } from "../secrets/admissions.ts";
import { Exit, print } from "../terminal.ts";
import { applySet } from "./apply-set.ts";
import { asJson } from "./as-json.ts";
import { asJunit } from "./as-junit.ts";
import { asSarif } from "./as-sarif.ts";
import { asText } from "./as-text.ts";
import { readInputs } from "./inputs.ts";
import { assumeStandardSccs } from "./installed.ts";
import { summaryOf } from "./report.ts";

const FORMATS = { text: asText, json: asJson, junit: asJunit, sarif: asSarif };

export interface ReviewFlags extends SourceFlags, Pick<AdmitOptions, "namespace" | "operation" | "explain"> {
  readonly config: string;
  readonly sluiceNamespace?: string;
  readonly as?: string;
  readonly asGroup?: string[];
  readonly failures?: boolean;
  readonly output: keyof typeof FORMATS;
}

/** Resolves to the exit code. */
export async function runReview(paths: readonly string[], flags: ReviewFlags): Promise<number> {
  const { config, state, kubeconfig, as: user, asGroup: groups, namespace, operation, explain } = flags;
  const inputs = await readInputs(paths);
  const manifests = inputs.manifests.map(({ value }) => value);
  const engine = await openEngine({
    config,
    state,
    kubeconfig,
    ownNamespace: flags.sluiceNamespace,
    roomFor: manifests,
  });
  await assumeStandardSccs(engine, manifests);
  const assumeNamespaces = state === undefined && kubeconfig === undefined;
  const options = { user, groups, namespace, operation, explain, assumeNamespaces };
  const { judged, broken } = await applySet(engine, inputs.manifests, options).finally(() => engine.close());

  const listed = judged.filter(({ admission }) => !flags.failures || !admission.allowed);
  const report = {
    unlisted: judged.length - listed.length,
    judged: listed.map((it) => ({ ...it, admission: withoutSecrets(it.admission, engine.secrets) })),
    broken: [...inputs.broken, ...broken].sort(
      (left, right) => left.file.localeCompare(right.file) || (left.line ?? 0) - (right.line ?? 0),
    ),
  };
  await print(`${FORMATS[flags.output](report)}\n`);
  const summary = summaryOf(report);
  if (summary.failed + summary.unjudged + summary.broken > 0) return Exit.broken;
  return summary.refused > 0 ? Exit.refused : Exit.admitted;
}
