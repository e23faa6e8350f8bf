import { existsSync } from "node:fs";
import { delimiter } from "node:path";
import { isatty } from "node:tty";
import { InputError } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import type { ApiClient } from "./api.ts";
import { createClient } from "./client.ts";
import { inClusterConnection } from "./in-cluster.ts";
import { kubeconfigConnection } from "./kubeconfig.ts";
import type { Connection } from "./transport.ts";

export interface ConnectOptions {
  kubeconfig?: string;
  log: Logger;
  /** Standard error is a log, unless it is a terminal. What a credential plugin prints stays out of that. */
  isServing?: boolean;
}

async function findConnection({ kubeconfig, isServing }: ConnectOptions, env: NodeJS.ProcessEnv): Promise<Connection> {
  const isAttended = !isServing || isatty(2);
  if (kubeconfig === "") throw new InputError("--kubeconfig needs the name of a file");
  if (kubeconfig !== undefined) return kubeconfigConnection([kubeconfig], isAttended);
  if (env.KUBECONFIG) {
    const paths = env.KUBECONFIG.split(delimiter).filter((path) => existsSync(path));
    if (paths.length === 0) throw new InputError(`KUBECONFIG names no file that exists: ${env.KUBECONFIG}`);
    return kubeconfigConnection(paths, isAttended);
  }
  const connection = await inClusterConnection(env);
  if (connection) return connection;
  throw new InputError(
    "no cluster to connect to: pass --kubeconfig FILE, set KUBECONFIG, or pass --state PATH to run without one",
  );
}

/** Reads the settings and credentials, but calls nothing yet: an API server that is down does not fail the start. */
export async function connect(options: ConnectOptions): Promise<ApiClient> {
  return createClient(await findConnection(options, process.env), options.log);
}
