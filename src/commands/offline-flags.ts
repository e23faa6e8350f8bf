import { Option, type Command } from "commander";
import { notEmpty } from "./access/flags.ts";
import { configOption, namespaceName } from "./flags.ts";

export const userOption = (description: string) => new Option("--as <user>", description).argParser(notEmpty);

/** Repeated rather than split, since the name of a group may hold commas. */
export const groupOption = () =>
  new Option("--as-group <group>", "a group of that user; may be repeated").argParser(
    (name: string, earlier: string[] | undefined) => [...(earlier ?? []), notEmpty(name)],
  );

/** The first format is the default. */
export const formatOption = (formats: readonly string[]) =>
  new Option("-o, --output <format>", "how to print the results").choices(formats).default(formats[0]);

export const ownNamespaceOption = () =>
  new Option(
    "--sluice-namespace <name>",
    "Sluice's own, which is never gated (default: as registered in the cluster)",
  ).argParser(namespaceName);

export const failuresOption = () => new Option("--failures", "print only what does not pass, and the counts");

/** `--config`, which only `--cluster-policies` can stand in for. */
export function withPolicySources(command: Command): Command {
  return command
    .addOption(configOption().makeOptionMandatory(false))
    .option("--cluster-policies", "also run the cluster's own validating and mutating admission policies")
    .hook("preAction", () => {
      const { config, clusterPolicies } = command.opts();
      if (!config && !clusterPolicies) command.error("error: give --config <file>, --cluster-policies, or both");
    });
}
