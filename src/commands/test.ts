import { Command } from "commander";
import type { TestFlags } from "../simulator/testing/run.ts";
import { failuresOption } from "./offline-flags.ts";

export const testCommand = new Command("test")
  .description("run test cases written in YAML, with no cluster")
  .argument("[path...]", "files of cases, or folders to search for *.test.yaml and kyverno-test.yaml", ["."])
  .addOption(failuresOption())
  .option("-w, --watch", "run again when a case, a config, a state or a plugin changes")
  .addHelpText(
    "after",
    `
Exits 0 if every case passes, 1 if one fails, and 2 if input is broken or there is no case.

Examples:
  sluice test
  sluice test --watch --failures
  sluice test tests/registries.test.yaml policies/`,
  )
  .action(async (paths: string[], { watch, ...flags }: TestFlags & { watch?: boolean }) => {
    if (watch) await (await import("../simulator/testing/watch.ts")).watchTests(paths, flags);
    const { runTests } = await import("../simulator/testing/run.ts");
    const { runToExit } = await import("../simulator/terminal.ts");
    await runToExit(() => runTests(paths, flags));
  });
