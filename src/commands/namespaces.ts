import { Command } from "commander";
import { notEmpty, outputOption } from "./access/flags.ts";
import type { NamespacesFlags } from "./access/namespaces.ts";
import * as flag from "./flags.ts";

export const namespacesCommand = new Command("namespaces")
  .description("list the namespaces that RBAC lets a user see")
  .requiredOption("--as <user>", "a user's name, or system:serviceaccount:NAMESPACE:NAME", notEmpty)
  .option("--as-group <group>", "a group of that user; may be repeated", (group, earlier: string[] | undefined) => [
    ...(earlier ?? []),
    notEmpty(group),
  ])
  .addOption(outputOption())
  .addOption(flag.stateOption())
  .addOption(flag.kubeconfigOption())
  .addHelpText(
    "after",
    `
Examples:
  sluice namespaces --as dana --as-group developers
  sluice namespaces --as system:serviceaccount:ci:runner --state cluster/ -o json`,
  )
  .action(async (flags: NamespacesFlags) => {
    const { runNamespaces } = await import("./access/namespaces.ts");
    await runNamespaces(flags);
  });
