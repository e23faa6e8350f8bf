import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:https";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, vi } from "vitest";
import { admissionRequest, admissionReview } from "./requests.ts";

/** Runs a `sluice serve` command in a project that `sluice init` made, and sees its plugin refuse a pod over TLS. */
export async function expectServing(command, args, options) {
  const child = spawn(command, args, options);
  const ended = once(child, "close");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));
  try {
    await vi.waitUntil(() => log.includes('"msg":"ready"') || child.exitCode !== null, { timeout: 90_000 });
    expect(child.exitCode, log).toBeNull();
    const [, address] = /"reviews":"([^"]+)"/.exec(log);
    const object = {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "web", namespace: "shop" },
      spec: { containers: [{ name: "web", image: "nginx" }] },
    };
    const ca = readFileSync(join(options.cwd, "certs/ca.crt"));
    const call = request(`https://${address}/validate`, { method: "POST", ca, agent: false });
    call.end(JSON.stringify(admissionReview(admissionRequest({ object }))));
    const { response } = await json((await once(call, "response"))[0]);
    expect(response).toMatchObject({
      allowed: false,
      status: { message: "my-policy: nginx is not from registry.example.com" },
    });
  } finally {
    child.kill("SIGINT");
    await ended;
  }
}
