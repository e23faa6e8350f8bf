// Usage: tether.mjs PROGRAM ARGS... Runs the program for as long as the IPC channel to the parent is open,
// which the system closes however the parent ends. Then removes the folder in TETHER_SCRATCH, if that is set.
import { spawn } from "node:child_process";
import { rmSync } from "node:fs";

const [program, ...args] = process.argv.slice(2);
const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
// An error here means that the parent is gone, which "disconnect" deals with.
process.send({ pid: child.pid }, () => {});

for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => child.kill("SIGKILL"));
if (!process.connected) child.kill("SIGKILL");

child.on("exit", (code) => {
  const scratch = process.env.TETHER_SCRATCH;
  if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  process.exit(code ?? 1);
});
