import { Command } from "commander";
import { notEmpty, outputOption, type AccessFlags } from "./access/flags.ts";
import * as flag from "./flags.ts";

export interface WhoCanFlags extends AccessFlags {
  readonly namespace?: string;
  readonly subresource?: string;
}

export const whoCanCommand = new Command("who-can")
  .description("list the users, groups and service accounts that RBAC lets do something")
  .argument("<verb>", "such as get, create or use", notEmpty)
  .argument("<resource>", "TYPE, TYPE/NAME, TYPE/SUBRESOURCE or a URL path such as /metrics", notEmpty)
  .argument("[name]", "of one object", notEmpty)
  .option("-n, --namespace <name>", "where; without it, in the whole cluster", flag.namespaceName)
  .option("--subresource <name>", "such as exec or status", notEmpty)
  .addOption(outputOption())
  .addOption(flag.stateOption())
  .addOption(flag.kubeconfigOption())
  .addHelpText(
    "after",
    `
Examples:
  sluice who-can get secrets -n shop
  sluice who-can create pods/exec -n shop --state cluster/
  sluice who-can use scc/privileged -n shop -o json`,
  )
  .action(async (verb: string, resource: string, name: string | undefined, flags: WhoCanFlags) => {
    const { runWhoCan } = await import("./access/who-can.ts");
    await runWhoCan({ verb, resource, name, namespace: flags.namespace, subresource: flags.subresource }, flags);
  });
