// A real etcd and kube-apiserver on loopback. No kubelet runs, so pods stay Pending.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Agent } from "undici";
import { readObjects } from "../src/documents/objects.ts";
import { parseJson, stringifyJson } from "../src/kube/json.ts";
import { apiserverFlags, controllerManagerFlags, etcdFlags, servingCertificate } from "./control-plane.ts";
import { type Daemon, startDaemon, unusedPort } from "./daemon.ts";
import { toolPath } from "./tools.ts";

export interface ClusterOptions {
  /** More flags for kube-apiserver. `--enable-admission-plugins=ServiceAccount` turns that plugin on. */
  args?: string[];
  /** Runs kube-controller-manager with these, such as `serviceaccount`, `namespace` or `clusterrole-aggregation`. */
  controllers?: string[];
  /** More flags for kube-controller-manager. */
  controllerArgs?: string[];
}

export type LocalCluster = Awaited<ReturnType<typeof startCluster>>;

export async function startCluster({ args = [], controllers = [], controllerArgs = [] }: ClusterOptions = {}) {
  const dir = mkdtempSync(join(tmpdir(), "sluice-cluster-"));
  const [port, etcdPort, peerPort] = [await unusedPort(), await unusedPort(), await unusedPort()];
  const url = `https://127.0.0.1:${port}`;
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const token = randomUUID();
  const wantsAccounts = /enable-admission-plugins[= ]\S*\bServiceAccount\b/.test(args.join(" "));
  const admission = wantsAccounts ? [] : ["--disable-admission-plugins=ServiceAccount"];
  const flags = [...apiserverFlags(dir, port, etcdUrl, token), ...admission, ...args];
  const readCa = () => readFileSync(servingCertificate(dir), "utf8");
  let agent: Agent | undefined;
  let apiserver: Daemon | undefined;
  let controllerManager: Daemon | undefined;

  /** As the admin, or as the user `as`. A failure status does not throw. */
  async function request<Body = unknown>(method: string, path: string, body?: unknown, options: RequestOptions = {}) {
    const { groups = [], as = groups.length > 0 ? "someone" : undefined } = options;
    const contentType = options.contentType ?? `application/${method === "PATCH" ? "merge-patch+" : ""}json`;
    const headers = ["authorization", `Bearer ${token}`, "content-type", contentType];
    if (as) headers.push("impersonate-user", as, ...groups.flatMap((group) => ["impersonate-group", group]));
    const payload = body === undefined || typeof body === "string" ? body : stringifyJson(body);
    const answer = await agent!.request({ origin: url, method, path, headers, body: payload });
    const text = await answer.body.text();
    const isJson = String(answer.headers["content-type"]).startsWith("application/json");
    return { status: answer.statusCode, body: (isJson ? parseJson(text) : text) as Body, headers: answer.headers };
  }

  /** Writes a kubeconfig, and returns its path. */
  function kubeconfigFor(bearer: string) {
    const path = join(dir, `${randomUUID()}.kubeconfig`);
    const cluster = { server: url, "certificate-authority-data": btoa(readCa()) };
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "local",
      contexts: [{ name: "local", context: { cluster: "local", user: "local" } }],
      clusters: [{ name: "local", cluster }],
      users: [{ name: "local", user: { token: bearer } }],
    };
    writeFileSync(path, JSON.stringify(config));
    return path;
  }

  /** Creates the ServiceAccount if need be, and returns a new token for it. */
  async function tokenFor(namespace: string, name: string): Promise<string> {
    const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
    await request("POST", accounts, { metadata: { name } });
    const { status, body } = await request<TokenAnswer>("POST", `${accounts}/${name}/token`, { spec: {} });
    if (status !== 201) throw new Error(`no token for ${namespace}/${name}: ${body.message}`);
    return body.status.token;
  }

  function kubectl(argv: string[], { input = "" } = {}) {
    return new Promise<{ code: number; stdout: string; stderr: string }>((resolve) => {
      const env = { ...process.env, KUBECONFIG: kubeconfig, KUBECACHEDIR: join(dir, "cache") };
      const child = execFile(toolPath("kubectl"), argv, { env, maxBuffer: Infinity }, (_, stdout, stderr) =>
        resolve({ code: child.exitCode ?? 1, stdout, stderr }),
      );
      // kubectl may end without reading its input.
      child.stdin!.on("error", () => {}).end(input);
    });
  }

  /** Takes objects, or the path of a file or folder. CRDs go first, and are served before the rest is sent. */
  async function apply(source: string | object | object[]) {
    const objects = (typeof source === "string" ? await objectsAt(source) : [source].flat()) as Manifest[];
    const crds = objects.filter(({ kind }) => kind === "CustomResourceDefinition");
    for (const items of [crds, objects.filter((object) => !crds.includes(object))]) {
      if (items.length === 0) continue;
      const input = stringifyJson({ apiVersion: "v1", kind: "List", items });
      const argv = ["apply", "--server-side", "--force-conflicts", "--validate=false", "-f", "-"];
      const { code, stderr } = await kubectl(argv, { input });
      if (code !== 0) throw new Error(`kubectl apply failed: ${stderr}`);
      if (items === crds) for (const crd of crds) await apiserver!.until(() => isServed(crd));
    }
  }

  /** Discovery lists a CRD's kind once it is established. */
  async function isServed({ spec }: Manifest) {
    const version = spec.versions.find(({ served }) => served)?.name;
    const { body } = await request<{ resources: { name: string }[] }>("GET", `/apis/${spec.group}/${version}`);
    return body.resources.some(({ name }) => name === spec.names.plural);
  }

  async function startApiserver() {
    apiserver = startDaemon(toolPath("kube-apiserver"), flags);
    await apiserver.until(async () => {
      await agent?.destroy();
      agent = new Agent({ connect: { ca: readCa() } });
      const answers = [await request("GET", "/readyz"), await request("GET", "/api/v1/namespaces/default")];
      return answers.every(({ status }) => status === 200);
    });
  }

  async function startControllers() {
    const healthPort = await unusedPort();
    const managerFlags = controllerManagerFlags(dir, healthPort, kubeconfigFor(token), controllers);
    controllerManager = startDaemon(toolPath("kube-controller-manager"), [...managerFlags, ...controllerArgs]);
    await controllerManager.until(() =>
      once(connect(healthPort, "127.0.0.1").end().resume(), "connect").then(() => true),
    );
  }

  async function stop() {
    await Promise.all([agent?.destroy(), controllerManager?.kill(), apiserver?.kill()]);
    await etcd.kill();
  }

  const etcd = startDaemon(toolPath("etcd"), etcdFlags(dir, etcdUrl, `http://127.0.0.1:${peerPort}`), { scratch: dir });
  try {
    await etcd.until(async () => (await fetch(`${etcdUrl}/health`)).ok);
    await startApiserver();
    if (controllers.length > 0) await startControllers();
  } catch (error) {
    await stop();
    throw error;
  }
  const kubeconfig = kubeconfigFor(token);

  /** Kills the API server, runs `whileDown`, and starts it again on the same address and data. */
  async function restartApiserver(whileDown?: () => unknown) {
    await apiserver!.kill();
    await whileDown?.();
    await startApiserver();
  }

  return {
    url,
    ca: readCa(),
    token,
    kubeconfig,
    kubeconfigFor,
    tokenFor,
    request,
    kubectl,
    apply,
    restartApiserver,
    pids: () => Promise.all([etcd.pid, apiserver!.pid]),
    stop,
  };
}

export interface RequestOptions {
  as?: string;
  groups?: string[];
  contentType?: string;
}

interface TokenAnswer {
  message?: string;
  status: { token: string };
}

interface Manifest {
  kind: string;
  spec: { group: string; names: { plural: string }; versions: { name: string; served: boolean }[] };
}

async function objectsAt(path: string): Promise<object[]> {
  const { objects, faults } = await readObjects(path);
  if (faults[0]) throw faults[0];
  return objects.map(({ value }) => value);
}
