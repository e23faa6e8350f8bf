import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { isatty } from "node:tty";

let signalled: Promise<string> | undefined;

/** Node 20 aborts at exit if it cannot restore a terminal, as after a hang-up. It skips a descriptor that was replaced. */
function outliveTerminals(): void {
  const terminals = [0, 1, 2].filter((fd) => isatty(fd));
  process.on("exit", () => {
    for (const gone of terminals.filter((fd) => !isatty(fd))) {
      closeSync(gone);
      openSync(devNull, "r+");
    }
  });
}

/**
 * Keeps signals from ending the process, and SIGUSR1 from opening the inspector. Node itself ignores SIGPIPE. Resolves to the
 * first signal that asks for a shutdown.
 */
export function holdSignals(): Promise<string> {
  return (signalled ??= new Promise((resolve) => {
    outliveTerminals();
    for (const signal of ["SIGHUP", "SIGUSR1", "SIGUSR2"]) process.on(signal, () => undefined);
    process.on("SIGTERM", resolve).on("SIGINT", resolve);
  }));
}
