// `npm test`: all the set-up, then vitest with the arguments given.
import { installAndBuild, run } from "./prepare.mjs";
import { CLUSTER_TOOLS, howToGet, installTools } from "./tools.mjs";

installAndBuild();

const missing = installTools([...CLUSTER_TOOLS, "promtool"]);
const noCluster = missing.some((name) => CLUSTER_TOOLS.includes(name));

function shout(consequence) {
  const rule = "!".repeat(100);
  if (missing.length > 0) console.error(`\n${rule}\n${howToGet(missing)}\n${consequence}\n${rule}\n`);
}

if (missing.length > 0 && process.env.CI) {
  shout("CI is set, so no test may be skipped.");
  process.exit(1);
}

const skipped = `SKIPPED: ${noCluster ? "test/e2e/, every test against a real API server" : "the tests that need it"}.`;
const exclude = noCluster ? ["--exclude", "test/e2e/**"] : [];
shout(skipped);
process.exitCode = run(process.execPath, [
  "node_modules/vitest/vitest.mjs",
  "run",
  ...exclude,
  ...process.argv.slice(2),
]);
shout(skipped);
