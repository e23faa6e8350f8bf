import { Console } from "node:console";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { jsonLine, LOG_ROOM, logLines } from "./log-lines.ts";

const IS_LOGGED = "sluice.log.printed";
const MAX_CHARACTERS = 16_384;

function redirect(name: "stdout" | "stderr", level: string): void {
  const lines = logLines();
  process[name].write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
    const text = typeof chunk === "string" ? chunk : Buffer.from(chunk).toString();
    // Half of the room, so that a talkative plugin leaves some for Sluice's own lines.
    lines.write(jsonLine(level, { printed: name }, text.slice(0, MAX_CHARACTERS).trimEnd()), LOG_ROOM / 2);
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
}

/** From now on, what this thread prints (a plugin's `console.log`, a warning from Node) becomes lines of the log. */
export function logWhatIsPrinted(): void {
  setEnvironmentData(IS_LOGGED, true);
  redirect("stdout", "info");
  redirect("stderr", "warn");
  // One that ignores errors passes a callback with each line, and a loop that prints would pile those up.
  const { stdout, stderr } = process;
  Object.assign(console, new Console({ stdout, stderr, ignoreErrors: false, colorMode: false }));
}

/** Does the same in a thread whose parent has. */
export function inheritPrinting(): void {
  if (getEnvironmentData(IS_LOGGED)) logWhatIsPrinted();
}
