// Credentials from a program that the kubeconfig names, as the cloud providers' tools supply them.
import { execFile, type ExecFileException } from "node:child_process";
import { promisify } from "node:util";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { checked, type LoadCredentials } from "./credentials.ts";
import type { ExecConfig } from "./kubeconfig-schema.ts";

const TIMEOUT_SECONDS = 60;

/** The share of their life after which credentials are replaced, so that none expire in flight. */
const REFRESH_AFTER = 0.9;

const execCredential = z.object({
  apiVersion: z.string(),
  kind: z.literal("ExecCredential"),
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
  }),
});

/** Repeats nothing that the program printed, as that may hold a secret. */
function describeFailure({ code, killed, signal }: ExecFileException, { installHint }: ExecConfig): string {
  if (code === "ENOENT") return `was not found${installHint ? `. ${installHint.trim()}` : ""}`;
  if (typeof code === "string") return `could not be run (${code})`;
  if (killed) return `gave no answer in ${TIMEOUT_SECONDS} s`;
  return `ended with ${signal ?? `status ${code}`}; run it by hand to see why`;
}

function parseOutput(stdout: string) {
  try {
    return execCredential.parse(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

/** `cluster` is shown to a plugin that asks for it. */
export function execCredentials(exec: ExecConfig, cluster: object, place: string): LoadCredentials {
  const { apiVersion, command } = exec;
  const origin = `${place}: the exec plugin ${command}`;
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? cluster : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
  };

  return async () => {
    const options = { env, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" } as const;
    const running = promisify(execFile)(command, exec.args ?? [], options);
    running.child.stdin?.end();
    const { stdout } = await running.catch((error: ExecFileException) => {
      throw new InputError(`${origin} ${describeFailure(error, exec)}`);
    });
    const output = parseOutput(stdout);
    if (output?.apiVersion !== apiVersion) throw new InputError(`${origin} printed no ExecCredential of ${apiVersion}`);
    const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp: expiry } = output.status;
    if (!token && !cert) throw new InputError(`${origin} gave neither a token nor a client certificate`);
    const refreshAt = expiry ? Date.now() + (Date.parse(expiry) - Date.now()) * REFRESH_AFTER : Infinity;
    return checked({ token: token || undefined, cert: cert || undefined, key: key || undefined, refreshAt }, origin);
  };
}
