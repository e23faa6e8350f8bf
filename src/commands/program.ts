import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { Command } from "commander";
import { InputError } from "../base/errors.ts";
import { logLines } from "../base/log-lines.ts";
import { auditCommand } from "./audit.ts";
import { initCommand } from "./init.ts";
import { manifestsCommand } from "./manifests.ts";
import { namespacesCommand } from "./namespaces.ts";
import { replayCommand } from "./replay.ts";
import { reviewCommand } from "./review.ts";
import { serveCommand } from "./serve.ts";
import { testCommand } from "./test.ts";
import { unregisterCommand } from "./unregister.ts";
import { whoCanCommand } from "./who-can.ts";

/** As with grep and diff, 1 is left for an answer of no. */
const BROKEN = 2;

const { version, description } = JSON.parse(
  readFileSync(new URL("../../../package.json", import.meta.url), "utf8"),
) as {
  version: string;
  description: string;
};

function fail(error: unknown): never {
  logLines().write(`${error instanceof InputError ? `sluice: ${error.message}` : inspect(error)}\n`, Infinity);
  process.exit(BROKEN);
}

const program = new Command("sluice").description(description).version(version);
program.exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : BROKEN));

// A command's file declares its flags, and imports its work only when it runs.
const commands = [
  serveCommand,
  initCommand,
  testCommand,
  reviewCommand,
  auditCommand,
  replayCommand,
  whoCanCommand,
  namespacesCommand,
  manifestsCommand,
  unregisterCommand,
];
for (const command of commands) program.addCommand(command.copyInheritedSettings(program));

// A reader such as `head` may leave early, which changes no answer.
process.stdout.on(
  "error",
  (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(new InputError(`standard output: ${error.message}`)),
);
process.stderr.on("error", () => undefined);

await program.parseAsync().catch(fail);
