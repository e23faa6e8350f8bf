// @kubernetes/client-node 1.4 reads kubeconfigs too, but installs 75 MB, takes 0.7 s of CPU and 70 MiB to load, and ignores
// `as-groups`. Its version 2 does not load on Node 20.
import { X509Certificate } from "node:crypto";
import { type LoadCredentials, type Material, readMaterial, storedCredentials } from "./credentials.ts";
import { execCredentials } from "./exec-plugin.ts";
import { type Entry, readCurrentContext } from "./kubeconfig-files.ts";
import type { ClusterConfig, UserConfig } from "./kubeconfig-schema.ts";
import { PROXY_SCHEMES, proxyFromEnvironment } from "./proxy.ts";
import type { Connection, Headers } from "./transport.ts";

function material<T>(entry: Entry<T>, text?: string | null, file?: string | null): Material {
  if (text) return { text };
  return file ? { file: entry.resolve(file) } : undefined;
}

function urlOf(cluster: Entry<ClusterConfig>, field: "server" | "proxy-url"): URL {
  const text = cluster.config[field] ?? "";
  const url = URL.parse(text.includes("://") ? text : `https://${text}`);
  if (!url) throw cluster.fault(field, "not a URL");
  const schemes = field === "server" ? ["http", "https"] : PROXY_SCHEMES;
  if (!schemes.includes(url.protocol.slice(0, -1)))
    throw cluster.fault(field, `${url.protocol} is not supported; use one of ${schemes.join(", ")}`);
  return url;
}

async function authorityOf(cluster: Entry<ClusterConfig>): Promise<string | undefined> {
  const { "certificate-authority-data": data, "certificate-authority": file } = cluster.config;
  const ca = await readMaterial(material(cluster, data, file));
  if (ca === undefined) return undefined;
  if (cluster.config["insecure-skip-tls-verify"]) {
    throw cluster.fault("insecure-skip-tls-verify", "cannot be combined with a certificate authority");
  }
  try {
    new X509Certificate(ca);
  } catch {
    throw cluster.fault(data ? "certificate-authority-data" : "certificate-authority", "holds no PEM certificate");
  }
  return ca;
}

function impersonationOf(user: Entry<UserConfig>): Headers {
  const { as: name, "as-uid": uid, "as-groups": groups, "as-user-extra": extra } = user.config;
  function each(header: string, given?: (string | null | undefined)[] | null): [string, string[]][] {
    // Header values go out as Latin-1, and the server reads them as UTF-8.
    const values = (given ?? []).flatMap((value) => (value ? Buffer.from(value).toString("latin1") : []));
    return values.length > 0 ? [[header, values]] : [];
  }
  const details = [
    ...each("impersonate-uid", [uid]),
    ...each("impersonate-group", groups),
    ...Object.entries(extra ?? {}).flatMap(([key, values]) =>
      each(`impersonate-extra-${encodeURIComponent(key)}`, values),
    ),
  ];
  if (!name && details.length > 0) throw user.fault("as", "needed with as-uid, as-groups and as-user-extra");
  return Object.fromEntries([...each("impersonate-user", [name]), ...details]);
}

function credentialsOf(
  user: Entry<UserConfig>,
  cluster: ClusterConfig,
  ca: string | undefined,
  isAttended: boolean,
): LoadCredentials {
  const { config } = user;
  const token = material(user, config.tokenFile ? undefined : config.token, config.tokenFile);
  const cert = material(user, config["client-certificate-data"], config["client-certificate"]);
  const key = material(user, config["client-key-data"], config["client-key"]);
  if (!config.exec || token || cert) return storedCredentials({ token, cert, key }, user.place);

  const { command } = config.exec;
  const shown = {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"],
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: cluster.extensions?.find((it) => it?.name === "client.authentication.k8s.io/exec")?.extension,
  };
  const exec = { ...config.exec, command: command.includes("/") ? user.resolve(command) : command };
  return execCredentials(exec, shown, user.place, isAttended);
}

export async function kubeconfigConnection(paths: readonly string[], isAttended: boolean): Promise<Connection> {
  const { cluster, user, namespace } = await readCurrentContext(paths);
  const server = urlOf(cluster, "server");
  if (server.username || server.password) throw cluster.fault("server", "a user and password are not supported");
  const ca = await authorityOf(cluster);
  // As in kubectl, credentials never travel in the clear. Plain HTTP is for `kubectl proxy`, which adds its own.
  const signsIn = user && server.protocol === "https:";
  return {
    server,
    namespace,
    tls: {
      ca,
      servername: cluster.config["tls-server-name"] || undefined,
      rejectUnauthorized: !cluster.config["insecure-skip-tls-verify"],
    },
    proxy: cluster.config["proxy-url"] ? urlOf(cluster, "proxy-url") : proxyFromEnvironment(server, process.env),
    headers: user ? impersonationOf(user) : {},
    credentials: signsIn ? credentialsOf(user, cluster.config, ca, isAttended) : storedCredentials({}, cluster.place),
  };
}
