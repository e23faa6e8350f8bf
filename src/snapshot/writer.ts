import type { TableLayout } from "./layout.ts";
import { Header, type SnapshotMemory } from "./memory.ts";
import { Space, type Extent } from "./space.ts";
import { TableWriter } from "./table-writer.ts";

/** The one writer of a snapshot. */
export class SnapshotWriter {
  readonly space: Space;
  readonly #seed: number;
  #published: { json: string; extent: Extent } | undefined;

  constructor(memory: SnapshotMemory) {
    this.space = new Space(memory);
    this.#seed = memory.seed;
  }

  /** Readers find it once a layout names it. */
  createTable(): TableWriter {
    return new TableWriter(this.space, this.#seed);
  }

  publishLayout(tables: readonly TableLayout[]): void {
    const { space } = this;
    const json = JSON.stringify(tables);
    if (json === this.#published?.json) return;
    const size = Buffer.byteLength(json);
    const extent = space.take(4 + size, true);
    space.words[extent.start / 4] = size;
    space.bytes.write(json, extent.start + 4, size);
    Atomics.store(space.words, Header.layout, extent.start);
    if (this.#published) space.giveUp(this.#published.extent);
    this.#published = { json, extent };
    space.announce();
  }
}
