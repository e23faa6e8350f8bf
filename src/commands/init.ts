import { Command } from "commander";
import { notEmpty } from "./access/flags.ts";

export const initCommand: Command = new Command("init")
  .description(
    "make a project for a plugin in TypeScript or for CEL policies, with a config, a state and a passing test",
  )
  .argument("[dir]", "where; no file there is overwritten", notEmpty, ".")
  .option("--cel", "start from a ValidatingAdmissionPolicy and a MutatingAdmissionPolicy")
  .addHelpText(
    "after",
    `
Examples:
  sluice init my-policy
  sluice init --cel my-policies`,
  )
  .action(async (folder: string, { cel }: { cel?: boolean }) => {
    const { initCelProject, initProject } = await import("./init/project.ts");
    console.log(await (cel ? initCelProject(folder) : initProject(folder, initCommand.parent?.version() ?? "")));
  });
