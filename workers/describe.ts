import { workerData, type MessagePort } from "node:worker_threads";
import { connectCalls } from "../src/base/calls.ts";
import { inheritPrinting } from "../src/base/printed.ts";
import { instantiate } from "../src/plan/code.ts";
import { declare } from "../src/plan/declaration.ts";
import type { PolicyCode } from "../src/plan/spec.ts";
import { checkPlugin } from "../src/sdk/schemas.ts";

inheritPrinting();
connectCalls(workerData as MessagePort, {
  describe: async (code: PolicyCode) => declare(code, await instantiate(code, checkPlugin)),
});
