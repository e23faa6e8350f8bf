const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = "\r\x1b[K";

let loggedAtMs = performance.now();

/** One line that is redrawn on a terminal; elsewhere, a line now and then. */
export function showProgress(label: string, elapsedMs: number, totalMs: number, detail: string): void {
  const line = `${label}: ${Math.round(elapsedMs / 1000)} of ${Math.round(totalMs / 1000)} s, ${detail}`;
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE + line.slice(0, process.stderr.columns - 1));
  else if (performance.now() - loggedAtMs > LOG_INTERVAL_MS) announce(line);
}

export function clearProgress(): void {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
}

export function announce(line: string): void {
  clearProgress();
  loggedAtMs = performance.now();
  console.error(line);
}
