import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../base/errors.ts";
import { type ApiError, isApiError } from "../kube/api-error.ts";
import { stringifyJson } from "../kube/json.ts";
import type { Logger } from "../base/log.ts";
import { readFailure, readLines, readValue } from "./answers.ts";
import type { ApiClient, CallOptions, Method } from "./api.ts";
import { CredentialCache } from "./credentials.ts";
import { Deadline } from "./deadline.ts";
import { type Answer, type Connection, type Exchange, Transport } from "./transport.ts";

/** Just past the 34 s that the API server gives a write. */
const CALL_TIMEOUT_MS = 35_000;
const MAX_ATTEMPTS = 10;

const isReset = (error: unknown) =>
  /^(?:ECONNRESET|EPIPE|UND_ERR_SOCKET)$/.test((error as { code?: string })?.code ?? "");

/** A 429 was not acted on. After a 5xx a write may have been, so only reads are sent again. */
function retryDelayMs({ code, retryAfterSeconds = Infinity }: ApiError, method: Method): number {
  return code === 429 || (code >= 500 && method === "GET") ? retryAfterSeconds * 1000 : Infinity;
}

/** JSON is YAML, but for a few characters that the API server's parser refuses or takes for line breaks unless escaped. */
const forYaml = (json: string) =>
  json.replace(
    /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function exchangeOf(method: Method, path: string, options: CallOptions, signal: AbortSignal): Exchange {
  const headers: Exchange["headers"] = { accept: options.accept ?? "application/json" };
  if (options.body === undefined) return { method, path, headers, body: undefined, signal };
  const contentType = options.contentType ?? (method === "PATCH" ? "application/merge-patch+json" : "application/json");
  headers["content-type"] = contentType;
  const body = stringifyJson(options.body);
  return { method, path, headers, body: contentType.endsWith("yaml") ? forYaml(body) : body, signal };
}

export async function createClient(connection: Connection, log: Logger): Promise<ApiClient> {
  const credentials = new CredentialCache(await connection.credentials(), connection.credentials, log);
  const transport = new Transport(connection);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  /** Resolves to a successful answer whose body is still unread. */
  async function open(exchange: Exchange, deadline: Deadline): Promise<Answer> {
    for (let attempt = 1; ; attempt++) {
      const used = await credentials.current();
      const answer = await transport.send(exchange, used).catch((error: unknown) => {
        // An idle socket may have been closed just as it was taken.
        if (attempt > 1 || exchange.method !== "GET" || !isReset(error)) throw error;
      });
      if (!answer) continue;
      if (answer.statusCode < 300) return answer;
      const failure = await readFailure(answer, used.token);
      if (failure.code === 401 && attempt <= 2 && (await credentials.replace(used))) continue;
      const delayMs = retryDelayMs(failure, exchange.method);
      if (attempt === MAX_ATTEMPTS || delayMs >= deadline.remainingMs) throw failure;
      await sleep(delayMs, undefined, { signal: deadline.signal });
    }
  }

  function begin(method: Method, path: string, options: CallOptions, defaultTimeoutMs: number) {
    const parents = options.signal ? [options.signal, closing.signal] : [closing.signal];
    const deadline = new Deadline(options.timeoutMs ?? defaultTimeoutMs, parents);
    const send = async () => open(exchangeOf(method, path, options, deadline.signal), deadline);
    function fail(error: unknown): never {
      deadline.release();
      options.signal?.throwIfAborted();
      if (isApiError(error)) throw error;
      // Where a name has several addresses, the error has a code but no message.
      const cause = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new Error(`${method} ${connection.server.origin}${path.split("?")[0]} failed: ${cause}`, { cause: error });
    }
    return { deadline, answer: deadline.race(send()), fail };
  }

  return {
    namespace: connection.namespace,
    async call<T>(method: Method, path: string, options: CallOptions = {}) {
      const { deadline, answer, fail } = begin(method, path, options, CALL_TIMEOUT_MS);
      const value = await answer.then(readValue).catch(fail);
      deadline.release();
      return value as T;
    },
    async stream(path, options) {
      const { deadline, answer, fail } = begin("GET", path, options, Infinity);
      const opened = await answer.catch(fail);
      opened.body.once("close", () => deadline.release());
      return (async function* () {
        try {
          yield* readLines(opened);
        } catch (error) {
          fail(error);
        }
      })();
    },
    close() {
      closing.abort(new Error("the client is closed"));
      return transport.close();
    },
  };
}
