import { Console } from "node:console";
import { Writable } from "node:stream";
import { isApiError } from "../kube/api-error.ts";
import { InputError } from "../base/errors.ts";
import { startWatchdog } from "./loops/watchdog.ts";
import { printable } from "./text.ts";

export const Exit = { admitted: 0, refused: 1, broken: 2 } as const;

let concealed = (text: string) => text;

/** What plugins log from now on goes through this. */
export function concealInLogs(conceal: (text: string) => string): void {
  concealed = conceal;
}

/** Resolves once the text has left, so that a slow reader holds the writer back. */
export function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

/** Runs a command whose plugins share this thread, and exits with the code that it gives. */
export async function runToExit(command: () => Promise<number>): Promise<never> {
  const complain = (text: string) => void process.stderr.write(`sluice: ${printable(concealed(text))}\n`);
  const fail = (error: unknown): never => {
    if (error instanceof InputError || isApiError(error)) complain(error.message);
    else console.error(error);
    process.exit(Exit.broken);
  };
  // A plugin's own logging must not land in the report, nor its stray failure pass for a refusal.
  const write = (chunk: Buffer, _: string, done: () => void) => {
    process.stderr.write(concealed(chunk.toString()));
    done();
  };
  globalThis.console = new Console(new Writable({ write }));
  process.on("uncaughtException", fail);
  // A reader such as `head` may leave early, and the exit code must still be the verdict.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
  let isOver = false;
  process.on("exit", (given) => {
    if (isOver || given === Exit.broken) return;
    complain("a plugin ended the process or waits for ever, so the rest is not judged");
    process.exitCode = Exit.broken;
  });
  startWatchdog(Exit.broken);
  const code = await command().catch(fail);
  isOver = true;
  // A plugin's timers must not hold up the exit.
  return process.exit(code);
}
