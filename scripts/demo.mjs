// Starts the gateway on the example state, and sends it two pods as kube-apiserver would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { installAndBuild, ROOT } from "./prepare.mjs";

installAndBuild();
const { parse } = await import("yaml");

const certDir = mkdtempSync(join(tmpdir(), "sluice-demo-"));
const args = ["serve", "--config", "examples/demo/sluice.yaml", "--state", "examples/demo/state"];
const local = ["--cert-dir", certDir, "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
console.log(`$ sluice ${args.join(" ")} …`);
const gateway = spawn(process.execPath, ["dist/src/commands/main.js", ...args, ...local], { cwd: ROOT });
process.on("exit", () => {
  gateway.kill("SIGINT");
  rmSync(certDir, { recursive: true, force: true });
});

async function addressOnceReady() {
  let address;
  for await (const line of createInterface(gateway.stderr)) {
    if (!line.startsWith("{")) throw new Error(line);
    const { msg, reviews } = JSON.parse(line);
    address ??= reviews;
    if (msg === "ready") return address;
  }
  throw new Error("the gateway ended before it was ready");
}

async function show(address, file) {
  const object = parse(readFileSync(join(ROOT, file), "utf8"));
  const review = {
    uid: crypto.randomUUID(),
    kind: { group: "", version: "v1", kind: "Pod" },
    resource: { group: "", version: "v1", resource: "pods" },
    ...object.metadata,
    operation: "CREATE",
    userInfo: { username: "alice", groups: ["system:authenticated"] },
    object,
  };
  const call = request(`https://${address}/mutate`, { method: "POST", ca: readFileSync(join(certDir, "ca.crt")) });
  call.end(JSON.stringify({ apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request: review }));
  const { allowed, patch, status } = (await json((await once(call, "response"))[0])).response;

  console.log(`\n${file}: ${allowed ? "admitted and patched" : "refused"}`);
  if (!allowed) return console.log(`  ${status.message}`);
  for (const { op, path, value } of JSON.parse(Buffer.from(patch, "base64").toString())) {
    console.log(`  ${op} ${path} ${JSON.stringify(value)}`);
  }
}

const address = await addressOnceReady();
await show(address, "examples/demo/pods/plain.yaml");
await show(address, "examples/demo/pods/privileged.yaml");
process.exit();
