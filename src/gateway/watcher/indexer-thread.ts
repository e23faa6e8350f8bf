import { connectCalls } from "../../base/calls.ts";
import { parseJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { instantiate } from "../../plan/code.ts";
import { indexFunctionsOf } from "../../plan/indexes.ts";
import { keysOf, type IndexFunction } from "../../snapshot/index-writer.ts";
import { holdsMoreThan } from "../held-memory.ts";
import type { IndexerCalls, IndexerSetup } from "./protocol.ts";

export function runIndexer({ code, progress, watcher }: IndexerSetup): void {
  const functions = new Map<string, IndexFunction>();
  // What a plugin throws from a timer of its own is logged by the workers, which load it too.
  process.on("uncaughtException", () => undefined);
  connectCalls<object, IndexerCalls>(watcher, {
    async loaded() {
      for (const { id, keys } of indexFunctionsOf(code, await instantiate(code))) functions.set(id, keys);
    },
    async keysOf(id, jsons, heapMiB) {
      const index = functions.get(id);
      if (!index) throw new Error("the plugin no longer declares it");
      const keys = jsons.map((json, at) => {
        const found = keysOf(index, parseJson(json) as StoredObject);
        Atomics.store(progress, 0, at + 1);
        return found;
      });
      if (holdsMoreThan(heapMiB)) throw new Error("it holds more than limits.workerHeapMiB");
      return keys;
    },
  });
}
