import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { folderWith, runSluice } from "../support/gateway.ts";

/** Runs `sluice manifests`. Resolves to its output, and rejects with its message. */
export async function manifests(config, { files = {}, args = [] } = {}) {
  const folder = folderWith({ "config.json": { version: 1, ...config }, ...files });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const { ended } = runSluice(["manifests", "--config", "config.json", ...args], { cwd: folder });
  const { code, stdout, stderr } = await ended;
  if (code !== 0) throw new Error(stderr);
  return stdout;
}
