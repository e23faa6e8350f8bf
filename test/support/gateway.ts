import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import https from "node:https";
import net from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseJson, stringifyJson } from "../../src/kube/json.ts";
import { admissionRequest, admissionReview } from "./requests.ts";

export const BIN = fileURLToPath(new URL("../../dist/src/commands/main.js", import.meta.url));

const running = new Set();
process.on("exit", () => running.forEach((child) => child.kill("SIGKILL")));

export async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A new folder that holds these files. A value that is no string is written as JSON. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), "sluice-test-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === "string" ? content : stringifyJson(content));
  }
  return folder;
}

/** Starts the built `sluice`. `ended` resolves to `{ code, stdout, stderr }`. */
export function runSluice(args, { input, ...options } = {}) {
  const child = spawn(process.execPath, [BIN, ...args], options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"])
    child[name].setEncoding("utf8").on("data", (chunk) => (output[name] += chunk));
  child.stdin.on("error", () => undefined).end(input);
  running.add(child);
  const ended = once(child, "close").then(([code]) => (running.delete(child), { code, ...output }));
  return { child, output, ended };
}

/** Prometheus text as a function from a name and some labels to the sum of the series that have them. */
function parseMetrics(page) {
  const series = [...page.matchAll(/^(\w+)(\{.*\})? (\S+)$/gm)];
  return (name, labels = {}) =>
    series
      .filter(
        ([, own, text = ""]) =>
          own === name && Object.entries(labels).every(([key, it]) => text.includes(`${key}="${String(it)}"`)),
      )
      .reduce((sum, match) => sum + Number(match[3]), 0);
}

/**
 * Runs `sluice serve` as a user would. `config` is the config's content without `version`; `plugins` maps the names of
 * users' plugins to their source; `files` are put beside the config. It runs on `state`, or on `kubeconfig` if given, and
 * `register: true` registers its own URL. With `ready: false` it resolves once the probes answer.
 */
export async function startGateway(options = {}) {
  const {
    config = {},
    plugins = {},
    files = {},
    state = [],
    kubeconfig,
    register,
    args = [],
    workers = 1,
    env,
  } = options;
  const [port, metricsPort] = [options.port ?? (await freePort()), await freePort()];
  const modules = Object.keys(plugins).map((name) => ({ name, module: `${name}.mjs` }));
  const folder = folderWith({
    "config.json": {
      version: 1,
      startup: { warmUpSeconds: 0 },
      shutdown: { delaySeconds: 0 },
      ...config,
      plugins: [...(config.plugins ?? []), ...modules],
    },
    "state.json": { apiVersion: "v1", kind: "List", items: state },
    ...Object.fromEntries(Object.entries(plugins).map(([name, source]) => [`${name}.mjs`, source])),
    ...files,
  });
  const certDir = options.certDir ?? join(folder, "certs");
  const { child, output, ended } = runSluice(
    [
      ["serve", "--config", join(folder, "config.json"), "--cert-dir", certDir, "--workers", `${workers}`],
      ["--listen", `127.0.0.1:${port}`, "--metrics-listen", `127.0.0.1:${metricsPort}`],
      ...(kubeconfig ? ["--kubeconfig", kubeconfig] : ["--state", join(folder, "state.json")]),
      ...(register ? ["--register-url", `https://127.0.0.1:${port}`] : []),
      ...args,
    ].flat(),
    { env: { ...process.env, ...env } },
  );

  const agent = new https.Agent({ keepAlive: true });
  const ca = () => readFileSync(join(certDir, "ca.crt"));

  async function probe(path) {
    const reply = await fetch(`http://127.0.0.1:${metricsPort}${path}`);
    return { status: reply.status, text: await reply.text() };
  }

  async function post(path, body, more = {}) {
    const request = https.request({ host: "127.0.0.1", port, path, method: "POST", agent, ca: ca(), ...more });
    const reply = await new Promise((resolve, reject) => request.on("response", resolve).on("error", reject).end(body));
    const answer = await text(reply);
    return { status: reply.statusCode, headers: reply.headers, text: answer, body: parseJson(answer) };
  }

  /** Takes what `admissionRequest` takes. Resolves to the response, with `http`, `code`, `message` and the patch decoded. */
  async function review(path, input) {
    const { status, body } = await post(path, stringifyJson(admissionReview(admissionRequest(input))));
    const { response = {} } = body;
    const { code, message } = response.status ?? body;
    const patch = response.patch && parseJson(Buffer.from(response.patch, "base64").toString());
    return { ...response, http: status, code, message, patch };
  }

  async function stop(signal = "SIGTERM") {
    child.kill(signal);
    const result = await ended;
    agent.destroy();
    rmSync(folder, { recursive: true, force: true });
    return result;
  }

  const isUp = ({ status }) => status === 200 || options.ready === false;
  for (const deadline = Date.now() + 90_000; !(await probe("/readyz").then(isUp, () => false)); await sleep(25)) {
    if (child.exitCode === null && Date.now() < deadline) continue;
    const missing = await probe("/readyz").catch(() => ({ text: "" }));
    throw new Error(`the gateway did not become ready: ${missing.text}${(await stop("SIGKILL")).stderr}`);
  }
  const metrics = async () => parseMetrics((await probe("/metrics")).text);
  return {
    child,
    ended,
    folder,
    port,
    metricsPort,
    ca,
    post,
    review,
    probe,
    metrics,
    stop,
    logs: () => output.stderr + output.stdout,
  };
}
