// What a case expects, against what happened.
import { equalJson, isObject, own } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { describesRefusal, type ExpectedOutcome, type TestCase } from "./format.ts";
import type { AttemptedWrite, ReviewResult } from "./tester.ts";

type Path = readonly PropertyKey[];
type Outcome = NonNullable<ReviewResult["pod"]>;

export interface Happened {
  readonly review?: ReviewResult;
  /** The hooks', then the controllers'. */
  readonly writes: readonly AttemptedWrite[];
  /** What is stored in the end, for each object that the case names under these keys. */
  readonly state: readonly (KubeObject | undefined)[];
  readonly absent: readonly (KubeObject | undefined)[];
}

export interface Mismatch {
  /** Below the case's `expect`. */
  readonly path: Path;
  readonly expected: unknown;
  readonly actual: unknown;
  /** The expected text need only be a part of the actual one. */
  readonly contains?: boolean;
  /** Why the request was refused, where that is the surprise. */
  readonly refusal?: string;
}

/** A map may have more keys, and `null` stands for an absent one. A list must have as many items, in the same order. */
function subsetMismatches(expected: unknown, actual: unknown, path: Path): Mismatch[] {
  if (isObject(expected) && (isObject(actual) || (actual == null && Object.keys(expected).length > 0)))
    return Object.entries(expected).flatMap(([key, it]) => subsetMismatches(it, own(actual, key), [...path, key]));
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length)
    return expected.flatMap((it, at) => subsetMismatches(it, actual[at], [...path, at]));
  return equalJson(expected, actual ?? null) ? [] : [{ path, expected, actual }];
}

const lacks = (part: string, actual: string | undefined, path: Path): Mismatch[] =>
  actual?.includes(part) ? [] : [{ path, expected: part, actual, contains: true }];

function warningMismatches(expected: string[], actual: string[], path: Path): Mismatch[] {
  if (expected.length !== actual.length) return [{ path, expected, actual }];
  return expected.flatMap((part, at) => lacks(part, actual[at], [...path, at]));
}

function outcomeMismatches(expected: ExpectedOutcome, actual: Outcome, path: Path): Mismatch[] {
  const { allowed = !describesRefusal(expected), message = [], warnings, ...fields } = expected;
  const refusal = actual.allowed ? undefined : `${actual.code} from ${actual.plugin ?? "Sluice"}: ${actual.message}`;
  if (allowed !== actual.allowed)
    return [{ path: [...path, "allowed"], expected: allowed, actual: actual.allowed, refusal }];
  // A plugin that crashes refuses everything, which must not pass for its rule at work.
  if (actual.fault && expected.code === undefined)
    return [{ path: [...path, "fault"], expected: undefined, actual: actual.fault, refusal }];
  return [
    ...message.flatMap((part) => lacks(part, actual.message, [...path, "message"])),
    ...(warnings ? warningMismatches(warnings, actual.warnings, [...path, "warnings"]) : []),
    ...subsetMismatches(fields, actual, path),
  ];
}

function reviewMismatches({ pod, ...outcome }: ExpectedOutcome & { pod?: ExpectedOutcome }, actual: ReviewResult) {
  return [
    ...outcomeMismatches(outcome, actual, []),
    // A workload's pod must be allowed too, unless the case says otherwise.
    ...(actual.pod ? outcomeMismatches(pod ?? {}, actual.pod, ["pod"]) : []),
    ...(pod && !actual.pod ? [{ path: ["pod"], expected: pod, actual: undefined }] : []),
  ];
}

export function mismatches(
  { writes, state = [], absent = [], ...outcome }: TestCase["expect"],
  actual: Happened,
): Mismatch[] {
  const presence = (key: string, at: number, expected: string, found: string) => [
    { path: [key, at], expected, actual: found },
  ];
  return [
    ...(actual.review ? reviewMismatches(outcome, actual.review) : []),
    ...(writes ? subsetMismatches(writes, actual.writes, ["writes"]) : []),
    ...state.flatMap((it, at) =>
      actual.state[at]
        ? subsetMismatches(it, actual.state[at], ["state", at])
        : presence("state", at, "present", "absent"),
    ),
    ...absent.flatMap((_, at) => (actual.absent[at] ? presence("absent", at, "absent", "present") : [])),
  ];
}
