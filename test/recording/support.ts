import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { parseJson } from "../../src/kube/json.ts";
import { folderWith, runSluice, startGateway } from "../support/gateway.ts";

export function scratch(files = {}) {
  const folder = folderWith(files);
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const filesIn = (folder) =>
  readdirSync(folder)
    .sort()
    .map((name) => join(folder, name));

export const bytesIn = (folder) => filesIn(folder).reduce((sum, file) => sum + statSync(file).size, 0);

export const recordsIn = (folder) =>
  filesIn(folder).flatMap((file) => readFileSync(file, "utf8").split("\n").slice(1, -1).map(parseJson));

/** A gateway that records into a folder which outlives it. */
export async function startRecording({ recording = {}, config = {}, ...options } = {}) {
  const directory = recording.directory ?? join(scratch(), "recording");
  const gateway = await startGateway({ ...options, config: { ...config, recording: { ...recording, directory } } });
  onTestFinished(() => gateway.stop("SIGKILL"));
  return { ...gateway, directory };
}

/** Runs the built `sluice replay` against a config with these users' plugins. */
export async function replay(paths, plugins, { args = ["--output", "json"], config = {}, source, env } = {}) {
  const modules = Object.keys(plugins).map((name) => ({ name, module: `${name}.mjs` }));
  const folder = scratch({
    "config.json": { version: 1, plugins: modules, ...config },
    "state.json": [],
    ...Object.fromEntries(Object.entries(plugins).map(([name, text]) => [`${name}.mjs`, text])),
  });
  const flags = ["--config", join(folder, "config.json"), ...(source ?? ["--state", join(folder, "state.json")])];
  const result = await runSluice(["replay", ...flags, ...args, ...[paths].flat()], { env: { ...process.env, ...env } })
    .ended;
  return { ...result, report: args.includes("json") && result.stdout ? JSON.parse(result.stdout) : undefined };
}
