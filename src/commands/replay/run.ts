import { InputError } from "../../base/errors.ts";
import { openEngine } from "../../simulator/open-engine.ts";
import { logFiles } from "../../recording/lines.ts";
import { replay } from "../../simulator/replay/replay.ts";
import type { Listed, Report } from "../../simulator/replay/summary.ts";
import { Exit, print } from "../../simulator/terminal.ts";
import { printableJson } from "../../simulator/text.ts";
import type { AccessFlags } from "../access/flags.ts";
import { tableOf, word } from "../access/output.ts";

export interface ReplayFlags extends AccessFlags {
  readonly config?: string;
  readonly clusterPolicies?: boolean;
  readonly sluiceNamespace?: string;
  readonly limit: number;
}

const SHOWN_OF_A_DOUBT = 5;
const EXAMPLE_LENGTH = 120;

const shortened = (text: string) => (text.length > EXAMPLE_LENGTH ? `${text.slice(0, EXAMPLE_LENGTH)}…` : text);

function lineOf({ place, operation, resource, namespace, name = "-", type, plugin = "-" }: Listed): string {
  const what = [place, operation, resource, namespace ? `${namespace}/${name}` : name].map(word).join(" ");
  return type ? `${what}: perhaps ${type} (${word(plugin)})` : what;
}

function* linesOf({ totals, groups, doubts }: Report): Generator<string> {
  if (groups.length > 0) {
    yield tableOf(
      ["PLUGIN", "NAMESPACE", "USER", "CHANGE", "REVIEWS", "EXAMPLE"],
      groups.map(({ plugin, namespace, user, type, count, example }) =>
        [plugin, namespace, user, type, `${count}`, shortened(example)].map((cell) => cell || "-"),
      ),
    );
    yield totals.ungrouped > 0 ? `and ${totals.ungrouped} more, in further groups\n` : "";
  }
  for (const { reason, explanation, count, mayChange, reviews } of doubts) {
    yield `Not judged faithfully: ${count} (${reason}), of which ${mayChange} may change\n  ${explanation}`;
    for (const review of reviews.slice(0, SHOWN_OF_A_DOUBT)) yield `    ${lineOf(review)}`;
    yield "";
  }
  const { reviews, changed, unchanged, doubted, ignored } = totals;
  yield `Reviews: ${reviews}. Changed: ${changed}. Unchanged: ${unchanged}. Not judged faithfully: ${doubted}.`;
  if (ignored > 0) yield `Audit entries that concern no plugin: ${ignored}.`;
}

/** Why a report with no change is still no pass. A refusal that rests on a stand-in for a secret is no evidence. */
function whatIsUnknown({ totals, doubts }: Report): string | undefined {
  if (doubts.some(({ reason, mayBeRefused }) => mayBeRefused > 0 && reason !== "removed-values"))
    return "a review that could not be judged faithfully may now be refused";
  return totals.unchanged === 0 && totals.doubted > 0 ? "no review could be judged faithfully" : undefined;
}

/** Resolves to the exit status. */
export async function runReplay(paths: readonly string[], flags: ReplayFlags): Promise<number> {
  const found = await Promise.all(paths.map(logFiles));
  const empty = paths.find((_, at) => found[at]?.length === 0);
  if (empty !== undefined) throw new InputError(`${empty}: the folder has no .jsonl, .json or .log file`);

  const { config = { version: 1 }, clusterPolicies, state, kubeconfig } = flags;
  const engine = await openEngine({
    config,
    clusterPolicies,
    state,
    kubeconfig,
    live: true,
    ownNamespace: flags.sluiceNamespace,
    cutsLoops: false,
  });
  const report = await replay(engine, [...new Set(found.flat())], flags.limit).finally(() => engine.close());
  const { totals, notes, faults } = report;
  for (const message of [...notes, ...faults]) console.error(`sluice: ${message}`);
  if (totals.faults > faults.length) console.error(`sluice: and ${totals.faults - faults.length} more faults`);
  const isEmpty = totals.reviews + totals.ignored === 0;
  if (isEmpty && totals.faults > 0) return Exit.broken;
  if (isEmpty) throw new InputError("the input holds no review");
  await print(`${flags.output === "json" ? printableJson(report, 2) : [...linesOf(report)].join("\n")}\n`);
  if (totals.faults > 0) return Exit.broken;
  if (totals.changed > 0) return Exit.refused;
  const unknown = whatIsUnknown(report);
  if (unknown) console.error(`sluice: ${unknown}`);
  return unknown ? Exit.broken : Exit.admitted;
}
