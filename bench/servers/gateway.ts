import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startDaemon, unusedPort } from "../../harness/daemon.ts";
import { projectPath } from "../../harness/tools.ts";
import { stringifyJson } from "../../src/kube/json.ts";
import type { Phase } from "../../src/sdk/request.ts";

const PROBE_TIMEOUT_MS = 1000;

export interface GatewayOptions {
  /** A file, or the content without `version`. */
  readonly config: string | object;
  /** A file or folder, or the objects. */
  readonly state?: string | readonly object[];
  readonly kubeconfig?: string;
  readonly register?: boolean;
  readonly workers: number;
  readonly args?: readonly string[];
}

export type Gateway = Awaited<ReturnType<typeof startGateway>>;

/** A new folder, and a way to put files in it that returns their paths. */
export function scratchFolder() {
  const scratch = mkdtempSync(join(tmpdir(), "sluice-bench-"));
  function write(name: string, content: string | object): string {
    writeFileSync(join(scratch, name), typeof content === "string" ? content : stringifyJson(content));
    return join(scratch, name);
  }
  return { scratch, write };
}

/** Runs the built `sluice serve` on loopback, and resolves once it is ready. */
export async function startGateway({
  config,
  state = [],
  kubeconfig,
  register,
  workers,
  args: more = [],
}: GatewayOptions) {
  const { scratch, write } = scratchFolder();
  const [address, probes] = [`127.0.0.1:${await unusedPort()}`, `127.0.0.1:${await unusedPort()}`];
  const configFile = typeof config === "string" ? config : write("config.json", { version: 1, ...config });
  const flags = [
    ["--config", configFile],
    kubeconfig
      ? ["--kubeconfig", kubeconfig]
      : ["--state", typeof state === "string" ? state : write("state.json", state)],
    ["--listen", address, "--metrics-listen", probes, "--cert-dir", join(scratch, "certs"), "--workers", `${workers}`],
    register ? ["--register-url", `https://${address}`] : [],
  ].flat();

  /** Rejects where the kubelet's probe would fail: on any status but 200, or after a second. */
  async function probe(path: string, timeoutMs = PROBE_TIMEOUT_MS): Promise<string> {
    const reply = await fetch(`http://${probes}${path}`, { signal: AbortSignal.timeout(timeoutMs) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${path} answered ${reply.status}: ${text}`);
    return text;
  }

  /** One scrape, as a function from a metric's name to the sum of its series. */
  async function metrics() {
    const series = [...(await probe("/metrics", 30_000)).matchAll(/^(\w+)(?:\{.*\})? (\S+)$/gm)];
    return (name: string) => series.reduce((sum, [, own, value]) => (own === name ? sum + Number(value) : sum), 0);
  }

  const startedMs = performance.now();
  const args = [projectPath("dist/src/commands/main.js"), "serve", ...flags, ...more];
  const daemon = startDaemon(process.execPath, args, { name: "sluice serve", scratch });
  await daemon.until(() => probe("/readyz").then(() => true), 25);
  const readyMs = performance.now() - startedMs;
  const ca = readFileSync(join(scratch, "certs", "ca.crt"), "utf8");
  return {
    pid: await daemon.pid,
    readyMs,
    configFile,
    log: daemon.log,
    target: (path: string) => ({ url: `https://${address}${path}`, ca }),
    probe,
    metrics,
    stop: () => daemon.kill(),
  };
}

/** One phase of a gateway, in the form that `measureCosts` takes a server. */
export const engineOf = (name: string, gateway: Gateway, phase: Phase) => ({
  name,
  pid: gateway.pid,
  target: gateway.target(`/${phase}`),
});
