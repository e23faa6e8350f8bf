import { Console } from "node:console";
import { isApiError } from "../kube/api-error.ts";
import { InputError } from "../base/errors.ts";
import { printable } from "./text.ts";

export const Exit = { admitted: 0, refused: 1, broken: 2 } as const;

/** Resolves once the text has left, so that a slow reader holds the writer back. */
export function print(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

/** Runs a command whose plugins share this thread, and exits with the code that it gives. */
export async function runToExit(command: () => Promise<number>): Promise<never> {
  const fail = (error: unknown): never => {
    console.error(error instanceof InputError || isApiError(error) ? `sluice: ${printable(error.message)}` : error);
    process.exit(Exit.broken);
  };
  // A plugin's own logging must not land in the report, nor its stray failure pass for a refusal.
  globalThis.console = new Console(process.stderr);
  process.on("uncaughtException", fail);
  // A reader such as `head` may leave early, and the exit code must still be the verdict.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => error.code === "EPIPE" || fail(error));
  // A plugin's timers must not hold up the exit.
  return process.exit(await command().catch(fail));
}
