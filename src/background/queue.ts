// A work queue by key. It holds no payload: whoever works on a key reads the state as it is then.

/** Node fires a timer with a longer delay at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export interface QueueOptions {
  /** Resolves to the time in ms after which the key is due again, if it is. A rejection is retried. */
  readonly work: (key: string, isRetry: boolean) => Promise<number | undefined>;
  readonly concurrency: number;
  /** Runs that may start in each window of time. */
  readonly rate: { readonly runs: number; readonly windowMs: number };
  /** The wait after a key's first failure, which doubles with each further one up to `lastMs`. */
  readonly backoff: { readonly firstMs: number; readonly lastMs: number };
}

/** Keys in order of arrival. A set's first entry gets slow to find as entries are deleted, so one iterator is kept. */
class Line extends Set<string> {
  readonly #cursor = this.values();

  take(): string | undefined {
    // An iterator that has once reached the end stays there.
    const key = this.size > 0 ? this.#cursor.next().value : undefined;
    if (key !== undefined) this.delete(key);
    return key;
  }
}

export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #urgent = new Line();
  readonly #routine = new Line();
  /** For each key that is being worked on, the line that it joins afterwards if it was added meanwhile. */
  readonly #running = new Map<string, Line | undefined>();
  readonly #delayed = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #window: NodeJS.Timeout | undefined;
  #startedInWindow = 0;
  readonly #onIdle: (() => void)[] = [];
  #closed = false;

  constructor(options: QueueOptions) {
    this.#options = options;
  }

  /** Keys that are due and wait for their turn. */
  get depth(): number {
    return this.#urgent.size + this.#routine.size;
  }

  /** Whether any key runs or is due. Some may wait for a time all the same. */
  get isBusy(): boolean {
    return this.#running.size + this.depth > 0;
  }

  /** The key runs once after this call, however often it is added until then. A backoff does not hold it. */
  add(key: string): void {
    this.#routine.delete(key);
    this.#join(this.#urgent, key);
  }

  /** As `add`, but behind every key from there, so that a sweep over all keys delays no change. It cuts no backoff short. */
  addRoutine(key: string): void {
    const isUrgent = this.#urgent.has(key) || this.#running.get(key) === this.#urgent;
    if (!isUrgent && !this.#failures.has(key)) this.#join(this.#routine, key);
  }

  /** Resolves once it is not busy. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle.push(resolve);
      this.#advance();
    });
  }

  /** Nothing more starts, and no timer is left. Resolves once the runs that had started have ended. */
  close(): Promise<void> {
    this.#closed = true;
    for (const timer of [this.#window, ...this.#delayed.values()]) clearTimeout(timer);
    for (const held of [this.#urgent, this.#routine, this.#delayed]) held.clear();
    return this.idle();
  }

  #join(line: Line, key: string): void {
    if (this.#closed) return;
    if (this.#running.has(key)) this.#running.set(key, line);
    else line.add(key);
    this.#advance();
  }

  #advance(): void {
    const { concurrency, rate } = this.#options;
    while (this.#running.size < concurrency && this.#startedInWindow < rate.runs) {
      const key = this.#urgent.take() ?? this.#routine.take();
      if (key === undefined) break;
      this.#startedInWindow++;
      this.#window ??= setTimeout(() => this.#openWindow(), rate.windowMs);
      void this.#run(key);
    }
    if (!this.isBusy) for (const resolve of this.#onIdle.splice(0)) resolve();
  }

  #openWindow(): void {
    this.#window = undefined;
    this.#startedInWindow = 0;
    this.#advance();
  }

  async #run(key: string): Promise<void> {
    const { work, backoff } = this.#options;
    const failures = this.#failures.get(key) ?? 0;
    this.#running.set(key, undefined);
    // This run decides anew when the key is due.
    clearTimeout(this.#delayed.get(key));
    this.#delayed.delete(key);
    let againMs: number | undefined;
    try {
      againMs = await work(key, failures > 0);
      this.#failures.delete(key);
    } catch {
      this.#failures.set(key, failures + 1);
      againMs = Math.min(backoff.firstMs * 2 ** failures, backoff.lastMs);
    }
    const line = this.#running.get(key);
    this.#running.delete(key);
    if (!this.#closed) {
      if (line) line.add(key);
      else if (againMs !== undefined)
        this.#delayed.set(
          key,
          setTimeout(() => this.add(key), Math.min(againMs, MAX_TIMER_MS)),
        );
    }
    this.#advance();
  }
}
