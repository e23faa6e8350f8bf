import { Command } from "commander";
import { notEmpty } from "./access/flags.ts";

export const initCommand: Command = new Command("init")
  .description("make a plugin project in TypeScript, with a config, a state and a passing test")
  .argument("[dir]", "where; no file there is overwritten", notEmpty, ".")
  .addHelpText(
    "after",
    `
Examples:
  sluice init my-policy
  sluice init`,
  )
  .action(async (folder: string) => {
    const { initProject } = await import("./init/project.ts");
    console.log(await initProject(folder, initCommand.parent?.version() ?? ""));
  });
