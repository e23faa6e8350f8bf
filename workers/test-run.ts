import { onInput } from "../src/base/inputs.ts";
import { runToExit } from "../src/simulator/terminal.ts";
import { runTests } from "../src/simulator/testing/run.ts";

onInput((path) => process.send?.(path));
await runToExit(async () => {
  const code = await runTests(...(JSON.parse(process.argv[2] ?? "") as Parameters<typeof runTests>));
  // Messages leave in order, so this waits for them all.
  await new Promise((resolve) => process.send?.(false, resolve));
  return code;
});
