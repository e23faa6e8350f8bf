import { workerData, type MessagePort } from "node:worker_threads";
import { connectCalls } from "../src/base/calls.ts";
import { inheritPrinting } from "../src/base/printed.ts";
import { messageOf } from "../src/base/errors.ts";
import { instantiate } from "../src/plan/code.ts";
import { declare } from "../src/plan/declaration.ts";
import { readPolicies } from "../src/plan/documents/read.ts";
import type { PolicyCode } from "../src/plan/spec.ts";
import { checkPlugin } from "../src/sdk/schemas.ts";

const describe = async (code: PolicyCode) => declare(code, await instantiate(code, checkPlugin));

inheritPrinting();
connectCalls(workerData as MessagePort, {
  describe,
  describeAll: (codes: PolicyCode[]) => Promise.all(codes.map((code) => describe(code).catch(messageOf))),
  readPolicies,
});
