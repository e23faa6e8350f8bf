export interface Stage {
  readonly rate: number;
  readonly seconds: number;
}

/** When each call is due, in milliseconds from the start. It never depends on how the server answers. */
export class Schedule {
  readonly calls: number = 0;
  readonly durationMs: number = 0;
  readonly #stages: { firstCall: number; calls: number; startMs: number; intervalMs: number }[] = [];

  constructor(stages: readonly Stage[]) {
    for (const { rate, seconds } of stages) {
      const calls = Math.ceil(rate * seconds);
      this.#stages.push({ firstCall: this.calls, calls, startMs: this.durationMs, intervalMs: 1000 / rate });
      this.calls += calls;
      this.durationMs += seconds * 1000;
    }
  }

  /** `Infinity` past the last call. */
  dueMs(call: number): number {
    for (const { firstCall, calls, startMs, intervalMs } of this.#stages)
      if (call < firstCall + calls) return startMs + (call - firstCall) * intervalMs;
    return Infinity;
  }
}
