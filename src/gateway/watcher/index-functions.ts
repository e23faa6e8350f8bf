// Finds the function behind each index: Sluice's own run on the watcher's thread, and each user's plugin has a thread.
import type { Logger } from "../../base/log.ts";
import { instantiate, isBuiltIn } from "../../plan/code.ts";
import { functionsById, indexFunctionsOf, ownerKeyOf, RBAC_INDEXES, type PolicyIndex } from "../../plan/indexes.ts";
import type { FunctionOf } from "../../services/mirror/held-index.ts";
import { Indexer } from "./indexer.ts";
import type { Holding } from "./protocol.ts";

export class IndexFunctions {
  /** Both by policy key. */
  readonly #builtIn = new Map<string, PolicyIndex[]>();
  readonly #indexers = new Map<string, Indexer>();

  constructor(private readonly log: Logger) {}

  readonly functionOf: FunctionOf = (kind, id) => {
    const indexer = this.#indexers.get(ownerKeyOf(id) ?? "");
    if (indexer) return { keysOf: (jsons) => indexer.keysOf(id, jsons) };
    return functionsById([...RBAC_INDEXES, ...[...this.#builtIn.values()].flat()])(kind, id);
  };

  async follow({ needs, indexing, heapMiB }: Holding): Promise<void> {
    for (const code of indexing.filter((it) => isBuiltIn(it) && !this.#builtIn.has(it.key)))
      this.#builtIn.set(code.key, indexFunctionsOf(code, await instantiate(code)));
    const owners = new Set(needs.flatMap(({ indexes }) => indexes.map(ownerKeyOf)));
    for (const code of indexing.filter(({ key }) => owners.has(key))) {
      const indexer = this.#indexers.get(code.key) ?? new Indexer(code, this.log.child({ plugin: code.name }));
      this.#indexers.set(code.key, Object.assign(indexer, { heapMiB }));
    }
    for (const [key, indexer] of this.#indexers) if (!owners.has(key) && this.#indexers.delete(key)) indexer.close();
    for (const key of this.#builtIn.keys()) if (!indexing.some((code) => code.key === key)) this.#builtIn.delete(key);
  }
}
