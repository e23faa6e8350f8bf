// Users' own reviews. Every source of them is read here.
import { readObjects, type SourceObject } from "../../src/documents/objects.ts";
import { faultAt } from "../../src/documents/read.ts";
import { InputError } from "../../src/errors.ts";
import { isObject } from "../../src/kube/json.ts";
import type { Case } from "../generator/case.ts";

function caseOf(document: SourceObject, allowedByDefault: boolean | undefined): Case {
  const { apiVersion, kind, request, response } = document.value;
  if (kind !== "AdmissionReview") throw faultAt(document, ["kind"], "expected an AdmissionReview");
  if (!isObject(request)) throw faultAt(document, ["request"], "the review has no request");
  const { allowed = allowedByDefault, patch } = isObject(response) ? response : {};
  if (typeof allowed !== "boolean")
    throw faultAt(document, ["response", "allowed"], "set response.allowed to true or false, or pass --expect");
  const review = { kind, apiVersion, request };
  return { name: `${document.file}:${document.lineOf()}`, review, allowed, patched: patch ? true : undefined };
}

/** Files or folders of AdmissionReviews. A review's `response` is the verdict to expect, and is not sent. */
export async function readCases(paths: readonly string[], allowedByDefault?: boolean): Promise<Case[]> {
  const sources = await Promise.all(paths.map(readObjects));
  return sources.flatMap(({ objects, faults }, at) => {
    if (faults[0]) throw faults[0];
    if (objects.length === 0) throw new InputError(`${paths[at]}: holds no AdmissionReview`);
    return objects.map((document) => caseOf(document, allowedByDefault));
  });
}
