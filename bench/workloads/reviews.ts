// Users' own reviews. Every source of them is read here.
import type { Phase } from "../../src/sdk/request.ts";
import { REVIEW_VERSIONS } from "../../src/admission/response.ts";
import { readObjects, type SourceObject } from "../../src/documents/objects.ts";
import { faultAt } from "../../src/documents/read.ts";
import { InputError } from "../../src/base/errors.ts";
import { isObject } from "../../src/kube/json.ts";
import { logFiles } from "../../src/recording/lines.ts";
import { entriesOf } from "../../src/recording/read.ts";
import type { Case } from "../generator/case.ts";

/** The generator holds every review in memory, ready to send. */
const MAX_RECORDED = 10_000;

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

async function manifestCases(path: string, allowedByDefault: boolean | undefined): Promise<Case[]> {
  const { objects, faults } = await readObjects(path);
  if (faults[0]) throw faults[0];
  if (objects.length === 0) throw new InputError(`${path}: holds no AdmissionReview`);
  return objects.map((document) => caseOf(document, allowedByDefault));
}

/** A verdict that was a fault, or that of only some of the plugins, is none to expect. */
async function recordedCases(path: string, files: readonly string[], wanted: Phase): Promise<Case[]> {
  const cases: Case[] = [];
  for (const file of files) {
    for await (const entry of entriesOf(file)) {
      if (entry.type === "fault") throw new InputError(entry.message);
      if (entry.type !== "review") continue;
      const { phase, request, verdict, elsewhere = [] } = entry.review;
      if (phase !== wanted || verdict.refusal?.fault || elsewhere.length > 0) continue;
      const review = { kind: "AdmissionReview", apiVersion: REVIEW_VERSIONS[0], request };
      cases.push({ name: entry.place, review, allowed: verdict.allowed, patched: verdict.patch ? true : undefined });
      if (cases.length === MAX_RECORDED) return cases;
    }
  }
  if (cases.length === 0) throw new InputError(`${path}: holds no verdict of the whole phase ${wanted}; see --phase`);
  return cases;
}

/** Recordings, or files or folders of AdmissionReviews. A review's `response` is the verdict to expect, and is not sent. */
export async function readCases(
  paths: readonly string[],
  allowedByDefault?: boolean,
  phase: Phase = "validate",
): Promise<Case[]> {
  async function casesAt(path: string): Promise<Case[]> {
    const recordings = (await logFiles(path)).filter((file) => /\.jsonl(?:\.gz)?$/.test(file));
    return recordings.length > 0 ? recordedCases(path, recordings, phase) : manifestCases(path, allowedByDefault);
  }
  return (await Promise.all(paths.map(casesAt))).flat();
}
