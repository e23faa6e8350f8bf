import { Command } from "commander";
import { InputError } from "../src/base/errors.ts";
import { bindingsCommand } from "./bindings.ts";
import { apiserverCommand } from "./commands/apiserver.ts";
import { compareCommand } from "./commands/compare.ts";
import { costCommand } from "./commands/cost.ts";
import { growthCommand } from "./commands/growth.ts";
import { loadCommand } from "./commands/load.ts";
import { manyPoliciesCommand } from "./commands/many-policies.ts";
import { microCommand } from "./commands/micro.ts";
import { overloadCommand } from "./commands/overload.ts";
import { policiesCommand } from "./commands/policies.ts";
import { policyObjectsCommand } from "./commands/policy-objects.ts";
import { recordingCommand } from "./commands/recording.ts";
import { quietCommand } from "./commands/quiet.ts";
import { reportsCommand } from "./commands/reports.ts";

/** 1 is left for a run that went through, but saw wrong verdicts. */
const BROKEN = 2;

const program = new Command("bench").description("Sluice's benchmarks: see docs/benchmarks.md");
program.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BROKEN));
for (const command of [
  microCommand,
  costCommand,
  loadCommand,
  overloadCommand,
  compareCommand,
  quietCommand,
  apiserverCommand,
  policiesCommand,
  manyPoliciesCommand,
  growthCommand,
  recordingCommand,
  reportsCommand,
  bindingsCommand,
  policyObjectsCommand,
]) {
  command.option("--out <dir>", "where the JSON and the charts go", "bench-results");
  program.addCommand(command.copyInheritedSettings(program));
}

try {
  await program.parseAsync();
} catch (error) {
  console.error(error instanceof InputError ? `bench: ${error.message}` : error);
  process.exitCode = BROKEN;
}
// Every server that was started is tethered to this process, and ends with it.
process.exit();
