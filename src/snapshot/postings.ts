// From a hash to the slots that are found under it, in typed arrays: a Map of Sets takes ten times the memory, and
// the collector must walk it. Entries of one hash form a list, so a key with a huge number of them slows no other.

/** The words of an entry. Entry 0 stands for none. `SIBLING` leads to the next entry of the same slot. */
const [HASH, SLOT, NEXT, PREVIOUS, SIBLING, ENTRY_WORDS] = [0, 1, 2, 3, 4, 5];
const MAX_LOAD = 0.75;

/** The array, or a larger copy that has the index. The part that is not yet used takes no memory. */
export function reaching(array: Int32Array, index: number): Int32Array {
  if (index < array.length) return array;
  const grown = new Int32Array(Math.max(index + 1, array.length * 2));
  grown.set(array);
  return grown;
}

export class Postings {
  /** Pairs of a hash and its first entry, by open addressing on the hash's top bits. */
  #cells = new Int32Array(2 << 3);
  #shift = 32 - 3;
  #hashes = 0;
  #entries: Int32Array = new Int32Array(ENTRY_WORDS * 8);
  #unused = ENTRY_WORDS;
  #freed = 0;
  #bySlot: Int32Array = new Int32Array(8);

  get bytes(): number {
    return this.#cells.byteLength + this.#entries.byteLength + this.#bySlot.byteLength;
  }

  /** The first entry of the hash, or 0. */
  first(hash: number): number {
    return this.#cells[this.#cellOf(hash) + 1]!;
  }

  next(entry: number): number {
    return this.#entries[entry + NEXT]!;
  }

  slotOf(entry: number): number {
    return this.#entries[entry + SLOT]!;
  }

  add(slot: number, hash: number): void {
    const entry = this.#freed || this.#unused;
    if (entry === this.#freed) this.#freed = this.next(entry);
    else this.#entries = reaching(this.#entries, (this.#unused += ENTRY_WORDS));
    this.#bySlot = reaching(this.#bySlot, slot);
    const cells = this.#cells;
    const entries = this.#entries;
    const cell = this.#cellOf(hash);
    const next = cells[cell + 1]!;
    entries[entry + HASH] = cells[cell] = hash;
    entries[entry + SLOT] = slot;
    entries[entry + NEXT] = next;
    entries[entry + PREVIOUS] = 0;
    entries[entry + SIBLING] = this.#bySlot[slot]!;
    this.#bySlot[slot] = cells[cell + 1] = entry;
    if (next) entries[next + PREVIOUS] = entry;
    else if (++this.#hashes > (cells.length / 2) * MAX_LOAD) this.#grow();
  }

  /** Takes the slot from under all of its hashes, and tells of each. */
  remove(slot: number, onHash?: (hash: number) => void): void {
    const entries = this.#entries;
    if (slot >= this.#bySlot.length) return;
    for (let entry = this.#bySlot[slot]!; entry; entry = entries[entry + SIBLING]!) {
      const hash = entries[entry + HASH]!;
      const next = entries[entry + NEXT]!;
      const previous = entries[entry + PREVIOUS]!;
      if (next) entries[next + PREVIOUS] = previous;
      if (previous) entries[previous + NEXT] = next;
      else if (next) this.#cells[this.#cellOf(hash) + 1] = next;
      else this.#vacate(this.#cellOf(hash));
      entries[entry + NEXT] = this.#freed;
      this.#freed = entry;
      onHash?.(hash);
    }
    this.#bySlot[slot] = 0;
  }

  /** The cell that has the hash, or the empty one where it belongs. */
  #cellOf(hash: number): number {
    const cells = this.#cells;
    let cell = (hash >>> this.#shift) << 1;
    while (cells[cell + 1] !== 0 && cells[cell] !== hash) cell = (cell + 2) & (cells.length - 1);
    return cell;
  }

  /** Moves up each later cell of the run that the gap would cut off from its place. */
  #vacate(gap: number): void {
    const cells = this.#cells;
    const mask = cells.length - 1;
    for (let cell = (gap + 2) & mask; cells[cell + 1] !== 0; cell = (cell + 2) & mask) {
      const home = (cells[cell]! >>> this.#shift) << 1;
      if (((cell - home) & mask) < ((cell - gap) & mask)) continue;
      cells[gap] = cells[cell]!;
      cells[gap + 1] = cells[cell + 1]!;
      gap = cell;
    }
    cells[gap + 1] = 0;
    this.#hashes--;
  }

  #grow(): void {
    const old = this.#cells;
    const cells = (this.#cells = new Int32Array(old.length * 2));
    this.#shift--;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      const cell = this.#cellOf(old[from]!);
      cells[cell] = old[from]!;
      cells[cell + 1] = old[from + 1]!;
    }
  }
}
