import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createLogger } from "../../src/base/log.ts";

export const log = createLogger("silent");

export const CONFIG_MAPS = { apiVersion: "v1", kind: "ConfigMap", resource: "configmaps" };

/** A folder with these files, for the length of the test. */
export function folder(files) {
  const dir = mkdtempSync(join(tmpdir(), "sluice-files-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  for (const [name, content] of Object.entries<string | Buffer>(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content, { mode: 0o700 });
  }
  return dir;
}

export function writeKubeconfig(cluster, user = {}, files = {}) {
  const config = {
    "current-context": "x",
    contexts: [{ name: "x", context: { cluster: "c", user: "u" } }],
    clusters: [{ name: "c", cluster }],
    users: [{ name: "u", user }],
  };
  return join(folder({ ...files, config: JSON.stringify(config, null, 2) }), "config");
}

/** Watches for the length of the test, and records what the sink hears. */
export function record(source, kind, options = {}) {
  const heard = { objects: new Map(), lists: 0, pages: 0, fresh: 0, puts: [] as string[], troubles: [] as string[] };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const sink = {
    replace() {
      const next = new Map();
      return {
        add: (page) => (heard.pages++, page.forEach((it) => next.set(it.metadata.name, it))),
        commit: () => (heard.lists++, (heard.objects = next)),
      };
    },
    put: (it) => (heard.puts.push(it.metadata.name), heard.objects.set(it.metadata.name, it)),
    delete: (it) => heard.objects.delete(it.metadata.name),
    fresh: () => heard.fresh++,
    trouble: (what, cause) => heard.troubles.push(`${what}: ${cause}`),
  };
  source.watch(kind, sink, { metadataOnly: false, timeoutSeconds: 30, signal: stop.signal, ...options });
  return heard;
}
