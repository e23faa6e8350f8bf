import { isIPv6 } from "node:net";
import { join } from "node:path";
import { readText } from "../documents/read.ts";
import { InputError } from "../base/errors.ts";
import { storedCredentials } from "./credentials.ts";
import type { Connection } from "./transport.ts";

const SERVICE_ACCOUNT_DIR = "/var/run/secrets/kubernetes.io/serviceaccount";

/** The pod's service account, or `undefined` outside a pod. */
export async function inClusterConnection(
  env: NodeJS.ProcessEnv,
  dir = SERVICE_ACCOUNT_DIR,
): Promise<Connection | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return undefined;
  const server = URL.parse(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  if (!server) throw new InputError("KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT do not make an address");
  const ca = await readText(join(dir, "ca.crt")).catch(({ message }: InputError) => {
    throw new InputError(`${message}; give the pod automountServiceAccountToken: true, or pass --kubeconfig`);
  });
  // A hand-made projected volume may leave the namespace out.
  const namespace = await readText(join(dir, "namespace")).catch(() => "");
  const file = join(dir, "token");
  return {
    server,
    namespace: namespace.trim() || undefined,
    tls: { ca, rejectUnauthorized: true },
    headers: {},
    credentials: storedCredentials({ token: { file } }, file),
  };
}
