import { writeSync } from "node:fs";

const STANDARD_ERROR = 2;
const FULL_PIPE_RETRY_MS = 5;
const FAULT_RETRY_MS = 500;
const LAST_WAIT_MS = 1000;

/** Node makes a terminal blocking, and a child process that inherits a pipe does the same to that. */
function unblock(): void {
  const { _handle: handle } = process.stderr as { _handle?: { setBlocking?(isOn: boolean): void } };
  handle?.setBlocking?.(false);
}

/**
 * Writes to standard error in batches, and keeps what it does not take for a later try. `process.stderr` would block on a
 * terminal, cut a line on a full disk, and lose its backlog at exit. A write that blocks another thread would hang the exit.
 */
export class Outlet {
  #waiting: string[] = [];
  /** The batch that is under way, and what is left of it. */
  #batch: string[] = [];
  #rest = Buffer.alloc(0);
  #isDue = false;
  readonly #onWritten: (lines: readonly string[]) => void;

  constructor(onWritten: (lines: readonly string[]) => void) {
    this.#onWritten = onWritten;
  }

  add(line: string): void {
    this.#waiting.push(line);
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(this.#flush);
  }

  /** For the exit: gives a slow reader a moment. */
  finish(): void {
    const never = new Int32Array(new SharedArrayBuffer(4));
    const deadline = performance.now() + LAST_WAIT_MS;
    while (this.#write() === "EAGAIN" && performance.now() < deadline) Atomics.wait(never, 0, 0, 1);
  }

  readonly #flush = (): void => {
    const fault = this.#write();
    if (fault === undefined) this.#isDue = false;
    else setTimeout(this.#flush, fault === "EAGAIN" ? FULL_PIPE_RETRY_MS : FAULT_RETRY_MS).unref();
  };

  /** Returns the code of the error that stopped it, if one did. */
  #write(): string | undefined {
    unblock();
    while (this.#rest.length > 0 || this.#waiting.length > 0) {
      if (this.#rest.length === 0) {
        this.#batch = this.#waiting.splice(0, 256);
        this.#rest = Buffer.from(this.#batch.join(""));
      }
      try {
        this.#rest = this.#rest.subarray(writeSync(STANDARD_ERROR, this.#rest));
      } catch (error) {
        return (error as NodeJS.ErrnoException).code ?? "unknown";
      }
      if (this.#rest.length === 0) this.#onWritten(this.#batch);
    }
    return undefined;
  }
}
