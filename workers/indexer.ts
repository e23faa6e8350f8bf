import { workerData } from "node:worker_threads";
import { inheritPrinting } from "../src/base/printed.ts";
import { runIndexer } from "../src/gateway/watcher/indexer-thread.ts";
import type { IndexerSetup } from "../src/gateway/watcher/protocol.ts";

inheritPrinting();
runIndexer(workerData as IndexerSetup);
