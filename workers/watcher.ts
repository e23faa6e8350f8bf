import { workerData } from "node:worker_threads";
import type { WatcherSetup } from "../src/gateway/watcher/protocol.ts";
import { runWatcher } from "../src/gateway/watcher/thread.ts";

runWatcher(workerData as WatcherSetup);
