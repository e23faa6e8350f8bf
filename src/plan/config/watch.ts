import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { pause } from "../../base/retry.ts";
import { manifestFiles } from "../../documents/files.ts";
import { equalJson } from "../../kube/json.ts";
import type { LoadedConfig } from "./load.ts";
import { FileBell } from "../../base/file-bell.ts";
import { stampOf } from "../../base/file-stamps.ts";

const POLL_MS = 500;
const LONGEST_POLL_MS = 2000;
const LONGEST_REST_MS = 60_000;
/** Half of a config can be a valid one with fewer plugins, so the files must first hold still. */
const SETTLE_MS = 250;
/** What a failed config lacks may be a file that is not watched yet, or a right in the cluster. */
const FIRST_RETRY_MS = 5000;
const LAST_RETRY_MS = 300_000;

type Contents = Record<string, string | null>;

/** Marks a path in `policies`, which is followed by the names and times of its files. There may be thousands. */
const LISTED = "listed:";
/** Where there are many, looking at them should take only a tenth of the time. */
const REST_PER_LOOK = 9;

const inputsOf = (file: string, { spec, policyPaths }: LoadedConfig) => [
  resolve(file),
  ...policyPaths.map((path) => LISTED + path),
  ...spec.policies.flatMap(({ source }) => ("bundle" in source ? source.bundle.inputs : [])),
];

async function listing(path: string): Promise<(readonly [file: string, changedMs: number, size: number])[]> {
  const files = await manifestFiles(path);
  return Promise.all(files.map((file) => stat(file).then(({ ctimeMs, size }) => [file, ctimeMs, size] as const)));
}

const lastRead = new Map<string, { stamp: string | undefined; text: string }>();

async function contentOf(input: string): Promise<string> {
  if (input.startsWith(LISTED)) return String(await listing(input.slice(LISTED.length)));
  const [stamp, last] = [await stampOf(input), lastRead.get(input)];
  if (stamp !== undefined && stamp === last?.stamp) return last.text;
  const text = await readFile(input, "latin1");
  lastRead.set(input, { stamp, text });
  return text;
}

async function lastChangeMs(input: string): Promise<number> {
  const path = input.replace(LISTED, "");
  const files = path === input ? [] : await listing(path);
  return files.reduce((last, [, changedMs]) => Math.max(last, changedMs), (await stat(path)).ctimeMs);
}

async function read(files: readonly string[]): Promise<Contents> {
  const entries = files.map(async (file) => [file, await contentOf(file).catch(() => null)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

export interface Reloader {
  /** `undefined` if the config cannot be loaded. `isRetry`: nothing has changed since the last call. */
  load(file: string, isRetry: boolean): Promise<LoadedConfig | undefined>;
  /** Resolves to false if it should be tried again. A call may come before the last has ended, and then overtakes it. */
  apply(loaded: LoadedConfig, isSignalled: boolean): Promise<boolean>;
}

export interface ConfigWatch {
  readonly file: string;
  readonly loaded: LoadedConfig;
  readonly reloader: Reloader;
  readonly signal: AbortSignal;
}

/**
 * Reloads when the config or a file of a plugin or policy changes, and on SIGHUP. It polls contents, as a watch on a file is lost
 * when a ConfigMap's links are swapped. Resolves once it is watching.
 */
export async function watchConfig({ file, loaded, reloader, signal }: ConfigWatch): Promise<void> {
  let tried = await read(inputsOf(file, loaded));
  // The config was loaded before this first look, so an edit in between would pass for what is running.
  const changedMs = await Promise.all(Object.keys(tried).map((input) => lastChangeMs(input).catch(() => 0)));
  let dueAt = Math.max(...changedMs) > performance.timeOrigin ? 0 : Infinity;
  let isSignalled = false;
  let retryMs = FIRST_RETRY_MS;
  const bell = new FileBell(POLL_MS, signal);
  process.on("SIGHUP", () => {
    isSignalled = true;
    bell.ring();
  });

  function settle(isApplied: boolean): void {
    if (!isApplied) dueAt = Math.min(dueAt, performance.now() + retryMs);
    retryMs = isApplied ? FIRST_RETRY_MS : Math.min(retryMs * 2, LAST_RETRY_MS);
    bell.ring();
  }

  async function reload(current: Contents): Promise<void> {
    const wasSignalled = isSignalled;
    [dueAt, isSignalled] = [Infinity, false];
    lastRead.clear();
    const next = await reloader.load(file, !wasSignalled && equalJson(current, tried));
    // What was read before the load wins, so that an edit during it counts as a change.
    const inputs = next ? await read(inputsOf(file, next)) : current;
    tried = Object.fromEntries(
      Object.entries(inputs).map(([path, text]) => [path, path in current ? (current[path] ?? null) : text]),
    );
    if (next) void reloader.apply(next, wasSignalled).then(settle);
    else settle(false);
  }

  async function follow(): Promise<void> {
    for (let previous = tried, lookMs = 0; !signal.aborted;) {
      const restMs = Math.min(Math.max(POLL_MS, lookMs * REST_PER_LOOK), LONGEST_POLL_MS);
      const inputs = Object.keys(tried);
      const isUnchanged = equalJson(previous, tried);
      // Any change to such a file will show in its stamp.
      const mayRest = isUnchanged && !isSignalled && inputs.every((input) => lastRead.get(input)?.stamp !== undefined);
      bell.watch(mayRest && !signal.aborted ? inputs : []);
      const rested = mayRest && bell.rest(Math.min(dueAt - performance.now(), LONGEST_REST_MS));
      await Promise.all([pause(isUnchanged ? restMs : SETTLE_MS, signal), rested]);
      const startedMs = performance.now();
      const current = await read(inputs);
      lookMs = performance.now() - startedMs;
      const isSettled = equalJson(current, previous);
      const isChanged = !equalJson(current, tried);
      previous = current;
      if (isChanged) retryMs = FIRST_RETRY_MS;
      if (signal.aborted || !isSettled || !(isChanged || isSignalled || performance.now() >= dueAt)) continue;
      await reload(current);
      previous = tried;
    }
  }

  void follow();
}
