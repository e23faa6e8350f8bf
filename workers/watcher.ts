import { parentPort, workerData } from "node:worker_threads";
import { runWatcher, type WatcherSetup } from "../src/gateway/watcher/thread.ts";

if (parentPort) await runWatcher(workerData as WatcherSetup, parentPort);
