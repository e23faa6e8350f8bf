// Reading the API server's answers. Each function here reads its body to the end, or destroys it.
import { ApiError } from "../kube/api-error.ts";
import { isObject, parseJson, type JsonObject } from "../kube/json.ts";
import type { Answer } from "./transport.ts";

const NEWLINE = 0x0a;
const MAX_QUOTED_CHARACTERS = 200;

function parseOrUndefined(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** `JSON.parse`'s own error quotes the text, which may be a Secret. */
function parseAnswer(text: string): unknown {
  const value = parseOrUndefined(text);
  if (value === undefined) throw new Error("the answer is cut short, or is not JSON");
  return value;
}

export async function readValue({ body, statusCode }: Answer): Promise<unknown> {
  const text = await body.text();
  return statusCode === 204 ? undefined : parseAnswer(text);
}

/** Splits bytes and not text, since a chunk may end inside a character. */
export async function* readLines({ body }: Answer): AsyncGenerator {
  let pieces: Buffer[] = [];
  function* flush() {
    const line = Buffer.concat(pieces).toString();
    pieces = [];
    if (line.trim()) yield parseAnswer(line);
  }
  for await (const chunk of body as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
      pieces.push(chunk.subarray(start, end));
      yield* flush();
    }
    pieces.push(chunk.subarray(start));
  }
  yield* flush();
}

/** From a Status, which comes as a failed answer's body or in a watch's `ERROR` event. */
export function statusError(status: unknown, code: number, fallback: string, retryAfterSeconds?: number): ApiError {
  const { message, reason, metadata }: JsonObject = isObject(status) && status.kind === "Status" ? status : {};
  const token = isObject(metadata) && typeof metadata.continue === "string" ? metadata.continue : undefined;
  const text = typeof message === "string" && message ? message : fallback;
  return new ApiError(text, code, typeof reason === "string" ? reason : "", retryAfterSeconds, token);
}

export async function readFailure({ body, statusCode, headers }: Answer, token: string | undefined): Promise<ApiError> {
  const raw = await body.text();
  // A proxy's error page may repeat the request's headers.
  const text = token ? raw.replaceAll(token, "[token]") : raw;
  const quoted = text.slice(0, MAX_QUOTED_CHARACTERS).replace(/\s+/g, " ").trim();
  const retryAfter = /^\d+$/.test(String(headers["retry-after"])) ? Number(headers["retry-after"]) : undefined;
  return statusError(parseOrUndefined(text), statusCode, `HTTP ${statusCode} ${quoted}`.trim(), retryAfter);
}
