import { parentPort, workerData } from "node:worker_threads";
import type { RecorderSetup } from "../src/recording/channel.ts";
import { runRecorder } from "../src/recording/recorder-thread.ts";

if (parentPort) runRecorder(workerData as RecorderSetup, parentPort);
