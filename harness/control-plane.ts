// The command lines of a control plane that listens on loopback only.
import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const flags = (values: Record<string, unknown>) =>
  Object.entries(values).map(([name, value]) => `--${name}=${String(value)}`);

const signingKey = (dir: string) => join(dir, "signing.key");

/** The API server makes this at its first start: its own certificate, followed by the CA's. */
export const servingCertificate = (dir: string) => join(dir, "serving", "apiserver.crt");

export function etcdFlags(dir: string, clientUrl: string, peerUrl: string) {
  return flags({
    name: "only",
    "data-dir": join(dir, "data"),
    "listen-client-urls": clientUrl,
    "advertise-client-urls": clientUrl,
    "listen-peer-urls": peerUrl,
    "initial-advertise-peer-urls": peerUrl,
    "initial-cluster": `only=${peerUrl}`,
    "unsafe-no-fsync": true,
  });
}

/** Also writes the files that the flags name. */
export function apiserverFlags(dir: string, port: number, etcdUrl: string, adminToken: string) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  writeFileSync(signingKey(dir), privateKey.export({ type: "sec1", format: "pem" }));
  writeFileSync(join(dir, "users.csv"), [adminToken, "admin", "admin", "system:masters"].join());
  return flags({
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "cert-dir": join(dir, "serving"),
    "etcd-servers": etcdUrl,
    "token-auth-file": join(dir, "users.csv"),
    "authorization-mode": "RBAC",
    "service-account-issuer": "https://kubernetes.default.svc",
    "service-account-key-file": signingKey(dir),
    "service-account-signing-key-file": signingKey(dir),
    // A call to a Service's address stays on this machine too.
    "service-cluster-ip-range": "127.96.0.0/16",
    "endpoint-reconciler-type": "none",
    "allow-privileged": true,
  });
}

export function controllerManagerFlags(dir: string, port: number, kubeconfig: string, controllers: string[]) {
  return flags({
    kubeconfig,
    controllers: controllers.join(),
    "bind-address": "127.0.0.1",
    "secure-port": port,
    "cert-dir": join(dir, "controllers"),
    "leader-elect": false,
    "service-account-private-key-file": signingKey(dir),
    "root-ca-file": servingCertificate(dir),
  });
}
