// Reads and compiles CEL policies for the front, which would stall on many. They run no code of their own, so one thread
// serves every plan for as long as they keep changing.
import { MessageChannel, Worker } from "node:worker_threads";
import { connectCalls, type Remote } from "../base/calls.ts";
import type { Declaration } from "../plan/declaration.ts";
import type { readPolicies } from "../plan/documents/read.ts";
import type { PolicyCode } from "../plan/spec.ts";
import { THREAD_LIMITS } from "./held-memory.ts";

const IDLE_MS = 30_000;

export interface DescriberCalls {
  describe(code: PolicyCode): Promise<Declaration>;
  /** A text is the fault of that policy. */
  describeAll(codes: readonly PolicyCode[]): Promise<(Declaration | string)[]>;
  readPolicies: typeof readPolicies;
}

export function startDescriber(): { remote: Remote<DescriberCalls>; close(): void } {
  const { port1, port2 } = new MessageChannel();
  const thread = new Worker(new URL("../../workers/describe.js", import.meta.url), {
    workerData: port2,
    transferList: [port2],
    resourceLimits: THREAD_LIMITS,
  }).on("error", () => undefined);
  return { remote: connectCalls<DescriberCalls>(port1, {}), close: () => void thread.terminate() };
}

export class CelDescriber {
  #thread: ReturnType<typeof startDescriber> | undefined;
  #calls = 0;
  #idle: NodeJS.Timeout | undefined;

  readonly readPolicies: typeof readPolicies = async (paths, ...rest) =>
    paths.length === 0 ? { policies: [], notices: [] } : this.#call((remote) => remote.readPolicies(paths, ...rest));

  /** By key. A text is the fault of that policy. */
  async describeAll(codes: readonly PolicyCode[]): Promise<Map<string, Declaration | string | undefined>> {
    const described = codes.length === 0 ? [] : await this.#call((remote) => remote.describeAll(codes));
    return new Map(codes.map(({ key }, at) => [key, described[at]]));
  }

  close(): void {
    this.#thread?.close();
    this.#thread = undefined;
  }

  async #call<T>(call: (remote: Remote<DescriberCalls>) => Promise<T>): Promise<T> {
    clearTimeout(this.#idle);
    if (!this.#thread || this.#thread.remote.$closed) this.#thread = startDescriber();
    this.#calls++;
    try {
      return await call(this.#thread.remote);
    } finally {
      if (--this.#calls === 0) this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    }
  }
}
