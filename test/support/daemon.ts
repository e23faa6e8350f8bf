import { fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { toolPath } from "./tools.ts";

const START_TIMEOUT_MS = 150_000;

/** Below the range that the system hands out, so that no other socket takes the port while its server restarts. */
export async function unusedPort(): Promise<number> {
  const port = randomInt(10_000, 32_000);
  const probe = createServer();
  const free = await new Promise((resolve) => {
    probe.once("error", () => resolve(false)).listen(port, "127.0.0.1", () => probe.close(() => resolve(true)));
  });
  return free ? port : unusedPort();
}

/** Starts a server that cannot outlive this process. `scratch` is a folder to remove when it ends. */
export function startDaemon(name: string, flags: string[], scratch = "") {
  const child = fork(new URL("tether.mjs", import.meta.url), [toolPath(name), ...flags], {
    execArgv: [],
    env: { ...process.env, TETHER_SCRATCH: scratch },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let log = "";
  let ended = false;
  child.stderr!.on("data", (chunk) => (log = (log + chunk).slice(-4000)));
  const exit = new Promise((resolve) => child.once("exit", resolve)).then(() => (ended = true));

  return {
    /** Polls `probe`, for which a rejection means "not yet". */
    async until(probe: () => Promise<boolean>) {
      const giveUpAt = performance.now() + START_TIMEOUT_MS;
      while (!(await probe().catch(() => false))) {
        if (ended || performance.now() > giveUpAt) throw new Error(`${name} did not start:\n${log}`);
        await sleep(100);
      }
    },
    async kill() {
      if (child.connected) child.disconnect();
      await exit;
    },
  };
}

export type Daemon = ReturnType<typeof startDaemon>;
