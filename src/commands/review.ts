import { Command, InvalidArgumentError, Option } from "commander";
import type { ReviewFlags } from "../simulator/review/run.ts";
import * as flag from "./flags.ts";
import { failuresOption, formatOption, groupOption, ownNamespaceOption, userOption } from "./offline-flags.ts";

function operation(text: string): string {
  if (/^(?:apply|create|update|delete)$/i.test(text)) return text.toUpperCase();
  throw new InvalidArgumentError("Expected apply, create, update or delete.");
}

export const reviewCommand = new Command("review")
  .description("judge manifests or AdmissionReviews as the cluster would, and change nothing")
  .argument("<file...>", "YAML or JSON files, folders of them, or - for standard input")
  .addOption(flag.configOption())
  .addOption(flag.stateOption())
  .addOption(new Option("--kubeconfig <file>", "a live cluster, which is only read"))
  .addOption(userOption("who sends the manifests (default: a user to whom nothing is bound)"))
  .addOption(groupOption())
  .addOption(ownNamespaceOption())
  .option("-n, --namespace <name>", "for manifests that name none", flag.namespaceName, "default")
  .addOption(
    new Option("--operation <verb>", "create, update, delete, or apply: update what exists, and create the rest")
      .argParser(operation)
      .default("APPLY", "apply"),
  )
  .addOption(formatOption(["text", "json", "junit", "sarif"]))
  .addOption(failuresOption())
  .option("--explain", "show each plugin that ran or why it was skipped, what it read and changed, and its time")
  .addHelpText(
    "after",
    `
With neither --state nor --kubeconfig there is no cluster, and KUBECONFIG is not read: the manifests
are all that exists, and each namespace that they use but do not define is taken to be a plain one.

Exit codes: 0 all admitted, 1 some refused, 2 broken input, a plugin that failed or a manifest not judged.

Examples:
  sluice review --config sluice.yaml manifests/
  helm template shop ./chart | sluice review --config sluice.yaml --state cluster/ -n shop -
  sluice review --config sluice.yaml --kubeconfig ~/.kube/config --as alice --explain pod.yaml
  sluice review --config sluice.yaml --output sarif manifests/ > sluice.sarif`,
  )
  .action(async (paths: string[], flags: ReviewFlags) => {
    const [{ runToExit }, { runReview }] = await Promise.all([
      import("../simulator/terminal.ts"),
      import("../simulator/review/run.ts"),
    ]);
    await runToExit(() => runReview(paths, flags));
  });
