// `sluice test --watch`. Each run is a process of its own, since a thread cannot unload a plugin.
import { fork } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { TestFlags } from "./run.ts";

const ENTRY = new URL("../../../workers/test-run.js", import.meta.url);
const POLL_MS = 250;
const EDITORS_LEFTOVER = /^[.#]|~$/;

/** Changes when a file's content does, or a folder's names. `changedMs` is for files alone. */
function stampOf(path: string): { text: string; changedMs?: number } {
  try {
    const stats = statSync(path);
    if (!stats.isDirectory()) return { text: `${stats.ctimeMs} ${stats.size}`, changedMs: stats.ctimeMs };
    return {
      text: readdirSync(path)
        .filter((name) => !EDITORS_LEFTOVER.test(name))
        .join("/"),
    };
  } catch {
    return { text: "\0" };
  }
}

function startRun(paths: readonly string[], flags: TestFlags) {
  const startMs = Date.now();
  const stamps = new Map<string, string | undefined>();
  const child = fork(ENTRY, [JSON.stringify([paths, flags])]);
  child.on("message", (path) => {
    if (typeof path !== "string" || stamps.has(path)) return;
    const { text, changedMs = 0 } = stampOf(path);
    // The run may have read it before this edit.
    stamps.set(path, changedMs > startMs && changedMs <= Date.now() + 1 ? undefined : text);
  });
  const ended = new Promise((resolve) => child.on("close", resolve));
  child.on("close", () => child.killed || console.log("Waiting for a change. Ctrl-C ends it."));
  return {
    isOutdated: () => [...stamps].some(([path, text]) => stampOf(path).text !== text),
    stop: () => (child.kill("SIGKILL"), ended),
  };
}

/** Runs the cases again whenever something that the last run read has changed, until a signal comes. */
export async function watchTests(paths: readonly string[], flags: TestFlags): Promise<never> {
  let run = startRun(paths, flags);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(signal, () => void run.stop().then(() => process.exit(0)));
  for (;;) {
    await setTimeout(POLL_MS);
    if (!run.isOutdated()) continue;
    await run.stop();
    console.clear();
    run = startRun(paths, flags);
  }
}
