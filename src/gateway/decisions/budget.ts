// How many lines the decision log may yet take this second. Workers ask before they word one.
const [URGENT_LEFT, ROUTINE_LEFT, DROPPED, SAMPLE_PER_BILLION, IS_ON, WORDS] = [0, 1, 2, 3, 4, 5];

export class DecisionBudget {
  readonly #words: Int32Array;

  constructor(readonly buffer = new SharedArrayBuffer(WORDS * Int32Array.BYTES_PER_ELEMENT)) {
    this.#words = new Int32Array(buffer);
  }

  get isOn(): boolean {
    return this.#words[IS_ON] === 1;
  }

  /** Whether to log an admission. */
  draw(): boolean {
    const share = this.#words[SAMPLE_PER_BILLION] as number;
    return share > 0 && Math.random() * 1e9 < share;
  }

  /** Refusals and faults are urgent, and a flood of other lines leaves their share alone. */
  take(isUrgent: boolean): boolean {
    const left = isUrgent ? URGENT_LEFT : ROUTINE_LEFT;
    if ((this.#words[left] as number) > 0 && Atomics.sub(this.#words, left, 1) > 0) return true;
    Atomics.add(this.#words, DROPPED, 1);
    return false;
  }

  configure(isOn: boolean, sampleRatio: number): void {
    this.#words[IS_ON] = Number(isOn);
    this.#words[SAMPLE_PER_BILLION] = isOn ? sampleRatio * 1e9 : 0;
  }

  /** Returns how many were dropped since the last call. */
  refill(lines: number): number {
    for (const word of [URGENT_LEFT, ROUTINE_LEFT]) Atomics.store(this.#words, word, lines);
    return Atomics.exchange(this.#words, DROPPED, 0);
  }
}
