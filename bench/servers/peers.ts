// The servers that Sluice is compared with, each on loopback with an ECDSA certificate like Sluice's own.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { issueAuthority, issueLeaf } from "../../src/certs/issue.ts";
import { DEFAULT_CERTIFICATE_SETTINGS } from "../../src/plan/config/certificates.ts";
import { keyToPem } from "../../src/base/x509.ts";
import { type Case, failed, RIGHT } from "../generator/case.ts";
import { Client, type Target } from "../generator/client.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { POLICY_CHECKS, POLICY_STATE } from "../workloads/pod-policy.ts";
import { type Daemon, startDaemon, unusedPort } from "../../harness/daemon.ts";
import { scratchFolder } from "./gateway.ts";
import { ensureTools, projectPath, toolPath } from "../../harness/tools.ts";

export interface Engine {
  readonly name: string;
  readonly pid: number;
  readonly target: Target;
}

/** Sends each case once. */
export async function tryCases(target: Target, cases: readonly Case[]) {
  const client = new Client(target, cases, { maxConnections: 1 });
  return runAtRate(client, [{ rate: cases.length * 8, seconds: 1 / 8 }]).finally(() => client.close());
}

export async function peerSetUp() {
  const { scratch, write } = scratchFolder();
  const authority = await issueAuthority(DEFAULT_CERTIFICATE_SETTINGS);
  const leaf = await issueLeaf(authority, ["127.0.0.1"], DEFAULT_CERTIFICATE_SETTINGS);
  const port = await unusedPort();

  /** Resolves once the server gives any answer with status 200. */
  async function serving(name: string, daemon: Daemon, path: string, check?: Target["check"]): Promise<Engine> {
    const target = { url: `https://127.0.0.1:${port}${path}`, ca: authority.certificate.toString(), check };
    await daemon.until(async () => (await tryCases(target, POLICY_CHECKS.slice(0, 1))).failed === 0);
    return { name, pid: await daemon.pid, target };
  }

  const [certificate, key] = [write("tls.crt", leaf.certificate.toString()), write("tls.key", keyToPem(leaf.key))];
  return { scratch, write, certificate, key, ca: authority.certificate.toString(), port, serving };
}

export async function startFloor(): Promise<Engine> {
  const { scratch, certificate, key, port, serving } = await peerSetUp();
  const args = [projectPath("dist/bench/servers/floor.js"), certificate, key, `${port}`];
  const daemon = startDaemon(process.execPath, args, { name: "the floor", scratch });
  return serving("floor", daemon, "/", ({ status }) => (status === 200 ? RIGHT : failed(`HTTP ${status}`)));
}

export async function startOpa(): Promise<Engine> {
  ensureTools("opa");
  const { scratch, write, certificate, key, port, serving } = await peerSetUp();
  const version = /Version: (\S+)/.exec(execFileSync(toolPath("opa"), ["version"], { encoding: "utf8" }))?.[1];
  const namespaces = Object.fromEntries(POLICY_STATE.map((namespace) => [namespace.metadata.name, namespace]));
  const args = [
    ["run", "--server", `--addr=127.0.0.1:${port}`, `--tls-cert-file=${certificate}`, `--tls-private-key-file=${key}`],
    ["--log-level=error", "--skip-version-check", "--optimize-store-for-read-speed"],
    [projectPath("bench/policies/pod-policy.rego"), write("data.json", { kubernetes: { namespaces } })],
  ];
  return serving(`OPA ${version}`, startDaemon(toolPath("opa"), args.flat(), { scratch }), "/");
}

export async function startGo(): Promise<Engine> {
  ensureTools("go");
  const { scratch, write, certificate, key, port, serving } = await peerSetUp();
  const program = join(scratch, "webhook");
  const env = { ...process.env, CGO_ENABLED: "0", GOTOOLCHAIN: "local", GOCACHE: projectPath(".tools/go-cache") };
  const go = (...args: string[]) => execFileSync(toolPath("go"), args, { env, encoding: "utf8" });
  go("build", "-o", program, projectPath("bench/policies/pod-policy.go"));
  const args = [`127.0.0.1:${port}`, certificate, key, write("namespaces.json", POLICY_STATE)];
  return serving(`Go ${go("env", "GOVERSION").trim().slice(2)}`, startDaemon(program, args, { scratch }), "/");
}
