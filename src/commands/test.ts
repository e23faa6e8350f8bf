import { Command } from "commander";

export const testCommand = new Command("test")
  .description("run test cases written in YAML, with no cluster")
  .argument("[path...]", "files of cases, or folders to search for *.test.yaml", ["."])
  .addHelpText(
    "after",
    `
Exits 0 if every case passes, 1 if one fails, and 2 if input is broken or there is no case.

Examples:
  sluice test
  sluice test tests/registries.test.yaml policies/`,
  )
  .action(async (paths: string[]) => {
    const { runTests } = await import("../simulator/testing/run.ts");
    const { runToExit } = await import("../simulator/terminal.ts");
    await runToExit(() => runTests(paths));
  });
