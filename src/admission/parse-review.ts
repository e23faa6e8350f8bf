import { endOfString, isObject, parseJson } from "../kube/json.ts";
import * as shape from "../kube/shape.ts";
import { quickParse } from "./quick-parse.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { REVIEW_VERSIONS, type ReviewVersion } from "./response.ts";
import type { Trail } from "./trail.ts";
import type { Touches } from "./unread.ts";

/** kube-apiserver takes objects nested 10,000 deep, and a review wraps them. */
export const MAX_DEPTH = 10_010;

export interface Review {
  readonly version: ReviewVersion;
  readonly request: AdmissionRequest;
}

/** The message names the cause, and never quotes the body. */
export class InvalidReview extends Error {}

const OPERATIONS: readonly unknown[] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];

const anyObject: shape.Shape<object> = (value) => (isObject(value) ? undefined : { path: "", expected: "an object" });

const requestShape = shape.object({
  uid: shape.string,
  resource: shape.object({ group: shape.string, version: shape.string, resource: shape.string }),
  subResource: shape.string,
  name: shape.string,
  namespace: shape.string,
  userInfo: shape.object({
    username: shape.string,
    uid: shape.string,
    groups: shape.strings,
    extra: shape.map(shape.nullable(shape.strings)),
  }),
  object: anyObject,
  oldObject: anyObject,
  dryRun: shape.boolean,
});

/** Looks before parsing, as a few megabytes of brackets would otherwise fill the heap. */
function isTooDeep(text: string): boolean {
  if (text.length <= MAX_DEPTH) return false;
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at) - 1;
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > MAX_DEPTH) return true;
  }
  return false;
}

function parseBody(text: string): unknown {
  if (text.length === 0) throw new InvalidReview("the body is empty");
  if (isTooDeep(text)) throw new InvalidReview(`the body is nested more than ${MAX_DEPTH} levels deep`);
  try {
    return parseJson(text);
  } catch (error) {
    const position = / at position (\d+)/.exec(String(error))?.[1];
    const cutShort = position === undefined ? String(error).includes("end of JSON") : Number(position) >= text.length;
    if (cutShort) throw new InvalidReview("the body is not valid JSON: it is cut short");
    throw new InvalidReview(`the body is not valid JSON${position === undefined ? "" : ` at character ${position}`}`);
  }
}

/** Checks the envelope, which routing and authorization rely on. The objects inside are the plugins' to check. */
export function checkReview(review: unknown): Review {
  if (!isObject(review) || review.kind !== "AdmissionReview")
    throw new InvalidReview("the body is not an AdmissionReview");
  const version = REVIEW_VERSIONS.find((known) => known === review.apiVersion);
  if (!version) throw new InvalidReview(`apiVersion must be ${REVIEW_VERSIONS.join(" or ")}`);
  const fault = requestShape(review.request);
  if (fault) throw new InvalidReview(`request${fault.path} must be ${fault.expected}`);

  const request = review.request as AdmissionRequest;
  const { uid, resource, operation } = request;
  if (!uid) throw new InvalidReview("request.uid is missing");
  if (!resource?.resource) throw new InvalidReview("request.resource.resource is missing");
  if (!resource.version) throw new InvalidReview("request.resource.version is missing");
  if (!OPERATIONS.includes(operation))
    throw new InvalidReview(`request.operation must be one of ${OPERATIONS.join(", ")}`);
  resource.group ??= "";
  request.userInfo ??= {};
  request.object ??= null;
  request.oldObject ??= null;
  return { version, request };
}

export const textOf = (raw: string) => Buffer.from(raw, "latin1").toString();

/** `raw` has one character for each byte of the body, which spares decoding all that is ASCII. */
export function parseRawReview(raw: string, onTrail?: (trail: Trail) => void, lazily?: Touches): Review {
  return checkReview(quickParse(raw, onTrail, lazily) ?? parseBody(textOf(raw)));
}

export const parseReview = (body: string | Buffer) => parseRawReview(Buffer.from(body).toString("latin1"));
