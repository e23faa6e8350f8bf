// Carries `ClusterCalls` between threads.
import type { MessagePort } from "node:worker_threads";
import { messageOf } from "../base/errors.ts";
import { ApiError, isApiError } from "../kube/api-error.ts";
import type { ClusterCalls } from "./cluster-calls.ts";

interface Call {
  id: number;
  method: keyof ClusterCalls;
  args: unknown[];
}

interface Reply {
  id: number;
  value?: unknown;
  /** A structured clone would drop an error's code. */
  failure?: { message: string; code?: number; reason?: string };
}

export function serveCalls(port: MessagePort, calls: ClusterCalls): void {
  const answer = async ({ id, method, args }: Call) => {
    try {
      const value: unknown = await Reflect.apply(calls[method].bind(calls), undefined, args);
      port.postMessage({ id, value } satisfies Reply);
    } catch (error) {
      const details = isApiError(error) ? { code: error.code, reason: error.reason } : {};
      port.postMessage({ id, failure: { message: messageOf(error), ...details } } satisfies Reply);
    }
  };
  port.on("message", (call: Call) => void answer(call));
}

export function remoteCalls(port: MessagePort): ClusterCalls {
  const waiting = new Map<number, (reply: Reply) => void>();
  let lastId = 0;
  port.on("message", (reply: Reply) => {
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  const remote =
    <T>(method: keyof ClusterCalls) =>
    async (...args: unknown[]) => {
      const id = ++lastId;
      port.postMessage({ id, method, args } satisfies Call);
      const { value, failure } = await new Promise<Reply>((resolve) => waiting.set(id, resolve));
      if (!failure) return value as T;
      throw failure.code === undefined
        ? new Error(failure.message)
        : new ApiError(failure.message, failure.code, failure.reason);
    };
  return {
    get: remote("get"),
    list: remote("list"),
    write: remote("write"),
    reviewAccess: remote("reviewAccess"),
    discover: remote("discover"),
  };
}
