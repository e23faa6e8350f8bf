// What has changed for one trial, and whether that can be trusted.
import type { Verdict } from "../../admission/verdict.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { comparePatches, without } from "./patches.ts";
import { run, type Run } from "./run.ts";
import type { Change, Finding, Trial } from "./trial.ts";

/** Plugins copy and check these wholesale, so that a look at one proves little. */
const INCIDENTAL = /\/(?:env|args|command|httpHeaders|annotations|labels|extra)\//;

/** Unlike a stand-in in length and in its characters. */
const OTHER_VALUES = [(standIn: string) => `Other value! ${standIn} `.repeat(4), () => "x"];

const isWithin = (path: string, outer: string) => `${path}/`.startsWith(`${outer}/`);

/** The plugin that made an operation, or else the only one that can have made those that are gone. */
function patcher({ plugins = [] }: Trial, { edits, ran }: Run, paths: readonly string[]): string | undefined {
  const edit = edits.findLast(({ path }) => paths.some((it) => isWithin(it, path) || isWithin(path, it)));
  const gone = plugins.filter((name) => !ran.has(name));
  const suspects = gone.length > 0 ? gone : plugins;
  return edit?.plugin ?? (suspects.length === 1 ? suspects[0] : undefined);
}

async function findChange(engine: OfflineEngine, trial: Trial, was: Verdict, now: Run): Promise<Finding> {
  const { allowed, refusal = was.refusal, patch = [] } = now.verdict;
  if (allowed !== was.allowed)
    return {
      change: { type: allowed ? "now-allowed" : "now-refused", plugin: refusal?.plugin, message: refusal?.message },
    };
  const { patch: old = [] } = was;
  if (!allowed || (old.length === patch.length && without(patch, old).length === 0)) return {};

  const again = old.length > 0 && patch.length > 0 ? (await run(engine, trial)).verdict.patch : undefined;
  const { added, removed, doubt } = comparePatches(old, patch, again ?? patch);
  if (added.length + removed.length === 0) return { doubt };
  const plugin = patcher(
    trial,
    now,
    added.map(({ path }) => path),
  );
  return { change: { type: "patch-changed", plugin, patchAdded: added, patchRemoved: removed } };
}

/** Messages may quote a value, and patches copy it, without the value deciding anything. */
const gistOf = ({ verdict: { refusal, patch = [] } }: Run) =>
  JSON.stringify([refusal?.plugin, patch.map(({ path }) => path)]);

async function restsOnRemoved(engine: OfflineEngine, trial: Trial, now: Run, change?: Change): Promise<boolean> {
  // A new refusal stands whatever the plugins before it made of a secret: they could only have refused too.
  const isAtIssue = (plugin: string) => change?.type !== "now-refused" || plugin === change.plugin;
  const reads = now.reads.filter(({ plugin }) => isAtIssue(plugin));
  if (reads.length === 0) return false;
  const concerns = (plugin: string) => change?.plugin === undefined || plugin === change.plugin;
  if (reads.some(({ plugin, pointer }) => concerns(plugin) && !INCIDENTAL.test(pointer))) return true;
  for (const other of OTHER_VALUES) if (gistOf(await run(engine, trial, other)) !== gistOf(now)) return true;
  return false;
}

export async function compare(engine: OfflineEngine, trial: Trial): Promise<Finding> {
  const { was } = trial;
  if (!was) return { doubt: trial.doubt };
  const now = await run(engine, trial);
  if (now.isUnjudged) return { doubt: "other-version" };
  const { change, doubt } = await findChange(engine, trial, was, now);
  const known = trial.doubt ?? doubt;
  return {
    change,
    doubt: known ?? ((await restsOnRemoved(engine, trial, now, change)) ? "removed-values" : undefined),
  };
}
