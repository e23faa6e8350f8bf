/** Ends one call: at its time, when its caller gives up, or when the client closes. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout | undefined;
  readonly #endsAt: number;
  readonly #ended: Promise<never>;
  readonly #follow = (event: Event) => this.#abort((event.target as AbortSignal).reason);
  readonly signal: AbortSignal = this.#controller.signal;

  // Listeners are added and removed by hand: `AbortSignal.any` leaks on long-lived signals in Node 20.
  constructor(
    timeoutMs: number,
    private readonly parents: readonly AbortSignal[],
  ) {
    this.#endsAt = performance.now() + timeoutMs;
    this.#ended = new Promise((_, reject) => this.signal.addEventListener("abort", () => reject(this.signal.reason)));
    this.#ended.catch(() => {});
    if (Number.isFinite(timeoutMs)) {
      this.#timer = setTimeout(() => this.#abort(new Error(`timed out after ${timeoutMs} ms`)), timeoutMs);
    }
    for (const parent of parents) parent.addEventListener("abort", this.#follow);
    const aborted = parents.find((parent) => parent.aborted);
    if (aborted) this.#abort(aborted.reason);
  }

  get remainingMs(): number {
    return this.#endsAt - performance.now();
  }

  /** For work that does not heed the signal throughout, such as a TLS handshake or an exec plugin. */
  race<T>(work: Promise<T>): Promise<T> {
    return Promise.race([work, this.#ended]);
  }

  release(): void {
    clearTimeout(this.#timer);
    for (const parent of this.parents) parent.removeEventListener("abort", this.#follow);
  }

  #abort(reason: unknown): void {
    this.release();
    this.#controller.abort(reason);
  }
}
