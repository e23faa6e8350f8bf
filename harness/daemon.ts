import { fork } from "node:child_process";
import { randomInt } from "node:crypto";
import { createServer } from "node:net";
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectPath } from "./tools.ts";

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

export interface DaemonOptions {
  /** For messages. */
  readonly name?: string;
  /** A folder to remove when the server ends. */
  readonly scratch?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** Starts a server that cannot outlive this process. */
export function startDaemon(program: string, flags: string[], options: DaemonOptions = {}) {
  const { name = basename(program), scratch = "", env = process.env } = options;
  const child = fork(projectPath("scripts/tether.mjs"), [program, ...flags], {
    execArgv: [],
    env: { ...env, TETHER_SCRATCH: scratch },
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let log = "";
  let ended = false;
  child.stderr!.on("data", (chunk: Buffer) => (log = (log + chunk.toString()).slice(-4000)));
  const exit = new Promise((resolve) => child.once("exit", resolve)).then(() => (ended = true));

  return {
    /** The server's own, not its tether's. */
    pid: new Promise<number>((resolve) => child.once("message", ({ pid }: { pid: number }) => resolve(pid))),
    /** The end of its standard error. */
    log: () => log,
    /** Polls `probe`, for which a rejection means "not yet". */
    async until(probe: () => Promise<boolean>, pollMs = 100) {
      const giveUpAt = performance.now() + START_TIMEOUT_MS;
      while (!(await probe().catch(() => false))) {
        if (ended || performance.now() > giveUpAt) throw new Error(`${name} did not start:\n${log}`);
        await sleep(pollMs);
      }
    },
    async kill() {
      if (child.connected) child.disconnect();
      await exit;
    },
  };
}

export type Daemon = ReturnType<typeof startDaemon>;
