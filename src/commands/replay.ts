import { Command } from "commander";
import { outputOption } from "./access/flags.ts";
import * as flag from "./flags.ts";
import { ownNamespaceOption, withPolicySources } from "./offline-flags.ts";
import type { ReplayFlags } from "./replay/run.ts";

export const replayCommand = withPolicySources(new Command("replay"))
  .description("show what a config would have done differently to recorded traffic")
  .argument("<paths...>", "recordings or kube-apiserver audit logs: files, also gzipped, or folders")
  .addOption(flag.stateOption())
  .addOption(flag.kubeconfigOption())
  .addOption(ownNamespaceOption())
  .addOption(outputOption())
  .option("--limit <n>", "the most reviews that JSON lists one by one; all are counted", flag.wholeNumber(1, 1e6), 1000)
  .addHelpText(
    "after",
    `
The cluster is never written to. Exit status: 0 no change, 1 changes, 2 broken input or too little judged.

Examples:
  sluice replay --config stricter.yaml --state cluster/ recordings/
  sluice replay --config stricter.yaml --kubeconfig ~/.kube/config audit-old.log.gz audit.log
  sluice replay --config stricter.yaml --state cluster/ recordings/ -o json | jq '.changes[]'`,
  )
  .action(async (paths: string[], flags: ReplayFlags) => {
    const [{ runToExit }, { runReplay }] = await Promise.all([
      import("../simulator/terminal.ts"),
      import("./replay/run.ts"),
    ]);
    await runToExit(() => runReplay(paths, flags));
  });
