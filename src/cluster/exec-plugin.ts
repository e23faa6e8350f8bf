// Credentials from a program that the kubeconfig names, as the cloud providers' tools supply them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { isatty } from "node:tty";
import { z } from "zod";
import { InputError } from "../base/errors.ts";
import { readText } from "../documents/read.ts";
import { checked, type LoadCredentials } from "./credentials.ts";
import type { ExecConfig } from "./kubeconfig-schema.ts";

/** Where nobody can be signing in. */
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

interface Run {
  env: NodeJS.ProcessEnv;
  /** Whether a person sees the program's standard error, and whether they can answer it. */
  isAttended: boolean;
  interactive: boolean;
}

/** Resolves to the program's output. No error repeats any of it, as that may hold a secret. */
async function run({ command, args, installHint }: ExecConfig, origin: string, { env, isAttended, interactive }: Run) {
  const child = spawn(command, args ?? [], {
    env,
    stdio: [interactive ? "inherit" : "ignore", "pipe", isAttended ? "inherit" : "ignore"],
  });
  const exited = once(child, "exit").catch(({ code }: NodeJS.ErrnoException) => {
    const hint = installHint ? `. ${installHint.trim()}` : "";
    throw new InputError(`${origin} ${code === "ENOENT" ? `was not found${hint}` : `could not be run (${code})`}`);
  });
  const giveUp = () => (child.kill("SIGKILL"), child.stdout.destroy(new Error(`no answer in ${TIMEOUT_SECONDS} s`)));
  const timer = isAttended ? undefined : setTimeout(giveUp, TIMEOUT_SECONDS * 1000);
  const [stdout] = await Promise.all([readText(origin, { stream: child.stdout }), exited]).finally(() =>
    clearTimeout(timer),
  );
  if (child.exitCode === 0) return stdout;
  const advice = isAttended ? "" : "; run it by hand to see why";
  throw new InputError(`${origin} ended with ${child.signalCode ?? `status ${child.exitCode}`}${advice}`);
}

function parseOutput(stdout: string) {
  try {
    return execCredential.parse(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

/** `cluster` is shown to a plugin that asks for it. */
export function execCredentials(
  exec: ExecConfig,
  cluster: object,
  place: string,
  isAttended: boolean,
): LoadCredentials {
  const { apiVersion, command } = exec;
  const origin = `${place}: the exec plugin ${command}`;
  const interactive = isAttended && isatty(0) && exec.interactiveMode !== "Never";
  if (exec.interactiveMode === "Always" && !interactive)
    throw new InputError(`${origin} has interactiveMode: Always, and so needs a terminal`);
  const spec = { interactive, cluster: exec.provideClusterInfo ? cluster : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: "ExecCredential", spec }),
  };

  return async () => {
    const output = parseOutput(await run(exec, origin, { env, isAttended, interactive }));
    if (output?.apiVersion !== apiVersion) throw new InputError(`${origin} printed no ExecCredential of ${apiVersion}`);
    const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp: expiry } = output.status;
    if (!token && !cert) throw new InputError(`${origin} gave neither a token nor a client certificate`);
    const refreshAt = expiry ? Date.now() + (Date.parse(expiry) - Date.now()) * REFRESH_AFTER : Infinity;
    return checked({ token: token || undefined, cert: cert || undefined, key: key || undefined, refreshAt }, origin);
  };
}
