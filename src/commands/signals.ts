let signalled: Promise<string> | undefined;

/**
 * Keeps signals from ending the process, and SIGUSR1 from opening the inspector. Node itself ignores SIGPIPE. Resolves to the
 * first signal that asks for a shutdown.
 */
export function holdSignals(): Promise<string> {
  return (signalled ??= new Promise((resolve) => {
    for (const signal of ["SIGHUP", "SIGUSR1", "SIGUSR2"]) process.on(signal, () => undefined);
    process.on("SIGTERM", resolve).on("SIGINT", resolve);
  }));
}
