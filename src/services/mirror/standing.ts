import { nowMs } from "../../base/clock.ts";
import type { Logger } from "../../base/log.ts";
import { isUsable, type TableStatus } from "../../snapshot/layout.ts";

/** How far one table can be trusted. */
export class Standing {
  status: TableStatus = "syncing";
  /** The last trouble, while it lasts. */
  cause: string | undefined;
  /** That trouble is the server's answer, or the snapshot's limit: waiting is not likely to help. */
  isRefused = false;
  /** When the API server last showed that the table is current. */
  confirmedMs: number | undefined;
  readonly #startedMs = nowMs();

  constructor(
    private readonly log: Logger,
    private readonly onChange: () => void,
  ) {}

  get ageSeconds(): number {
    return (nowMs() - (this.confirmedMs ?? this.#startedMs)) / 1000;
  }

  confirm(status: TableStatus): void {
    this.confirmedMs = nowMs();
    this.set(status);
  }

  set(status: TableStatus, cause?: string, isRefused = false): void {
    const before = { status: this.status, isRefused: this.isRefused };
    [this.status, this.cause, this.isRefused] = [status, cause, isRefused];
    if (status !== before.status) {
      const level = isUsable(status) ? (before.status === "syncing" && status === "synced" ? "debug" : "info") : "warn";
      this.log[level]({ status, cause }, "a watched kind changed status");
    } else if (isRefused && !before.isRefused) {
      this.log.warn({ status, cause }, "the API server keeps failing a watched kind");
    }
    if (status !== before.status || isRefused !== before.isRefused) this.onChange();
  }
}
