import { Followed, type Surroundings } from "./followed.ts";
import type { LogReader } from "./log-reader.ts";

const VERIFIED_KEYS = 512;

/** One reader's view of one index. */
export class IndexReader extends Followed {
  /** Keys that every record under their hash is known to have, so that a repeated look-up reads no keys. */
  readonly #verified: (string | undefined)[];
  readonly #records: Surroundings["records"];

  constructor(salt: number, surroundings: Surroundings) {
    const verified = Array.from<string | undefined>({ length: VERIFIED_KEYS });
    const onHash = (hash: number) => {
      verified[hash & (VERIFIED_KEYS - 1)] = undefined;
      surroundings.dependencies.changed(salt ^ hash);
    };
    super(salt, { onHash }, surroundings);
    this.#verified = verified;
    this.#records = surroundings.records;
  }

  override finish(): LogReader | undefined {
    if (this.isUsable) this.#verified.fill(undefined);
    return super.finish();
  }

  /** The slots that have the key. `onUnknown` hears of one whose keys were too large to keep. */
  slotsOf({ postings, offsets }: LogReader, key: string, hash: number, onUnknown: (slot: number) => never): number[] {
    const slots: number[] = [];
    for (let entry = postings.first(hash); entry; entry = postings.next(entry)) slots.push(postings.slotOf(entry));
    if (slots.length === 0 || this.#verified[hash & (VERIFIED_KEYS - 1)] === key) return slots;
    // The log's copy of the key is the one to keep, since a string from a review keeps that review's text alive.
    let copy: string | undefined;
    const found = slots.filter((slot) => {
      copy = (this.#records.keysAt(offsets[slot]!) ?? onUnknown(slot)).find((other) => other === key);
      return copy !== undefined;
    });
    if (found.length === slots.length) this.#verified[hash & (VERIFIED_KEYS - 1)] = copy;
    return found;
  }
}
