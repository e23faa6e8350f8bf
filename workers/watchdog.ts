import { workerData } from "node:worker_threads";
import { watchMainThread } from "../src/simulator/loops/watcher.ts";

watchMainThread(workerData as Int32Array);
