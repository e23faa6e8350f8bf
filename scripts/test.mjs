// `npm test`: all the set-up, then vitest with the arguments given.
import { installAndBuild, run } from "./prepare.mjs";
import { howToGet, installTools, TEST_TOOLS } from "./tools.mjs";

const RULE = "!".repeat(100);
const shout = (message) => console.error(`\n${RULE}\n${message}\n${RULE}\n`);

installAndBuild();

const missing = installTools(TEST_TOOLS);
if (missing.length > 0 && process.env.CI) {
  shout(`${howToGet(missing)}\nCI is set, so no test may be skipped.`);
  process.exit(1);
}

const warning = missing.length > 0 && `${howToGet(missing)}\nSKIPPED: test/e2e/, every test against a real API server.`;
if (warning) shout(warning);
const skip = warning ? ["--exclude", "test/e2e/**"] : [];
process.exitCode = run(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...skip, ...process.argv.slice(2)]);
if (warning) shout(warning);
