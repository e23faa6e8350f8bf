import { unwatchFile, watchFile } from "node:fs";
import { Bell } from "./bell.ts";

/** Rings when a file changes. Node polls them without running JavaScript, at a fraction of the cost of a look from here. */
export class FileBell extends Bell {
  #files = new Set<string>();

  constructor(
    private readonly interval: number,
    signal: AbortSignal,
  ) {
    super();
    signal.addEventListener("abort", () => this.watch([]));
  }

  /** A new list rings too, since a file may have changed before its first poll. */
  watch(files: readonly string[]): void {
    const before = this.#files;
    this.#files = new Set(files);
    const added = [...this.#files].filter((file) => !before.has(file));
    const dropped = [...before].filter((file) => !this.#files.has(file));
    for (const file of added) watchFile(file, { interval: this.interval, persistent: false }, this.ring);
    for (const file of dropped) unwatchFile(file, this.ring);
    if (added.length + dropped.length > 0) this.ring();
  }
}
