import { workerData } from "node:worker_threads";
import type { ObjectsSetup } from "../src/gateway/objects/protocol.ts";
import { runObjects } from "../src/gateway/objects/thread.ts";

await runObjects(workerData as ObjectsSetup);
