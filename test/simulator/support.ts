import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { stringifyJson } from "../../src/kube/json.ts";
import { openEngine } from "../../src/simulator/open-engine.ts";
import { folderWith, runSluice } from "../support/gateway.ts";

export const ANY_CREATE = { apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: ["CREATE"] };
export const ON_MAPS = { resources: ["configmaps"], operations: ["*"] };
export const READS_MAPS = `reads: { maps: { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" } }`;

export const configMap = (name, data = {}, metadata = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, namespace: "shop", ...metadata },
  data,
});

export const deployment = (name, spec) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name, namespace: "shop" },
  spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec } },
});

/** One document on each odd line. */
export const documents = (...objects) => objects.map((it) => stringifyJson(it)).join("\n---\n");

/** A folder with `sluice.json` and the plugins, each given as its source or as its entry in the config with a `source`. */
function project({ plugins = {}, config = {}, files = {} }) {
  const entries = Object.entries(plugins).map(([name, it]) => ({ name, ...(it.source ? it : { source: it }) }));
  const modules = entries.map(({ source: _source, ...entry }) => ({ ...entry, module: `${entry.name}.mjs` }));
  const folder = folderWith({
    "sluice.json": { version: 1, ...config, plugins: [...(config.plugins ?? []), ...modules] },
    ...Object.fromEntries(entries.map(({ name, source }) => [`${name}.mjs`, source])),
    ...files,
  });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export async function engineWith({ state, ...setup }) {
  const engine = await openEngine({ config: `${project(setup)}/sluice.json`, state });
  onTestFinished(() => engine.close());
  return engine;
}

/** Runs the built command in a new project. `json` is what it printed, parsed. */
export async function sluice([command, ...args], { state, input, env, ...setup } = {}) {
  const cwd = project({ ...setup, files: { ...setup.files, ...(state && { "state.json": state }) } });
  const argv = [command, "--config", "sluice.json", ...(state ? ["--state", "state.json"] : []), ...args];
  const ended = await runSluice(argv, { cwd, input, env: { ...process.env, ...env } }).ended;
  return { ...ended, json: args.includes("json") ? JSON.parse(ended.stdout) : undefined };
}
