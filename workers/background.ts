import { workerData } from "node:worker_threads";
import { runBackground } from "../src/gateway/background/host.ts";
import type { BackgroundSetup } from "../src/gateway/background/protocol.ts";

runBackground(workerData as BackgroundSetup);
