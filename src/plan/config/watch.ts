import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { pause } from "../../base/retry.ts";
import { equalJson } from "../../kube/json.ts";
import type { LoadedConfig } from "./load.ts";

const POLL_MS = 500;
/** What a failed config lacks may be a file that is not watched yet, or a right in the cluster. */
const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 300_000;

type Contents = Record<string, string | null>;

const inputsOf = (file: string, { spec }: LoadedConfig) => [
  resolve(file),
  ...spec.policies.flatMap(({ source }) => ("bundle" in source ? source.bundle.inputs : [])),
];

async function read(files: readonly string[]): Promise<Contents> {
  const entries = files.map(async (file) => [file, await readFile(file, "latin1").catch(() => null)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

export interface ConfigWatch {
  readonly file: string;
  readonly loaded: LoadedConfig;
  /** Resolves to the config that now runs, or to `undefined` if the old one still does. */
  readonly reload: () => Promise<LoadedConfig | undefined>;
  readonly signal: AbortSignal;
}

/**
 * Reloads when the config or a file of a plugin changes, and on SIGHUP. It polls contents, as a watch on a file is lost
 * when a ConfigMap's links are swapped. Resolves once it is watching.
 */
export async function watchConfig({ file, loaded, reload, signal }: ConfigWatch): Promise<void> {
  let tried = await read(inputsOf(file, loaded));
  // The config was loaded before this first look, so an edit in between would pass for what is running.
  const changedMs = await Promise.all(
    Object.keys(tried).map((path) =>
      stat(path).then(
        ({ ctimeMs }) => ctimeMs,
        () => 0,
      ),
    ),
  );
  let dueAt = Math.max(...changedMs) > performance.timeOrigin ? 0 : Infinity;
  process.on("SIGHUP", () => (dueAt = 0));

  async function follow(): Promise<void> {
    let previous = tried;
    for (let retryMs = FIRST_RETRY_MS; await pause(POLL_MS, signal).then(() => !signal.aborted);) {
      const current = await read(Object.keys(tried));
      // Half of a config can be a valid one with fewer plugins, so the files must first hold still.
      const isSettled = equalJson(current, previous);
      const isChanged = !equalJson(current, tried);
      previous = current;
      if (!isSettled || (!isChanged && performance.now() < dueAt)) continue;
      dueAt = Infinity;
      const running = await reload();
      const inputs = running ? await read(inputsOf(file, running)) : current;
      // What was read before the reload wins, so that an edit during it counts as a change.
      previous = tried = Object.fromEntries(
        Object.entries(inputs).map(([path, text]) => [path, path in current ? (current[path] ?? null) : text]),
      );
      retryMs = running || isChanged ? FIRST_RETRY_MS : Math.min(retryMs * 2, LAST_RETRY_MS);
      if (!running) dueAt = Math.min(dueAt, performance.now() + retryMs);
    }
  }
  void follow();
}
