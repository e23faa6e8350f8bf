import { printable } from "../text.ts";

const CLEAR_LINE = "\r\x1b[K";
const BAR_WIDTH = 24;
const REDRAW_MS = 100;

export interface Screen {
  readonly columns?: number;
  write(text: string): unknown;
}

/** One line that is redrawn. The total is an estimate, which the count may pass. */
export class ProgressBar {
  #done = 0;
  #drawnMs = -Infinity;

  constructor(
    private readonly screen: Screen,
    private readonly total: number,
  ) {}

  advance(label: string): void {
    const total = Math.max(this.total, ++this.#done);
    if (performance.now() - this.#drawnMs < REDRAW_MS) return;
    this.#drawnMs = performance.now();
    const bar = "#".repeat(Math.round((BAR_WIDTH * this.#done) / total)).padEnd(BAR_WIDTH, ".");
    const line = `[${bar}] ${this.#done}/${total} ${printable(label)}`;
    this.screen.write(CLEAR_LINE + line.slice(0, (this.screen.columns || 80) - 1));
  }

  /** Makes way for other output. */
  clear(): void {
    this.#drawnMs = -Infinity;
    this.screen.write(CLEAR_LINE);
  }
}
