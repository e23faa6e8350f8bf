import { Option } from "commander";
import { notEmpty } from "./access/flags.ts";
import { namespaceName } from "./flags.ts";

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
