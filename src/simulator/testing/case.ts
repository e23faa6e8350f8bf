// One case: its request, then the controllers, against what it expects.
import { ControllerFault } from "../../background/converge.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { mapStrings } from "../../recording/redact/review.ts";
import { describeException } from "../exceptions.ts";
import { mismatches, type Happened, type Mismatch } from "./compare.ts";
import type { TestCase } from "./format.ts";
import { concealerOfCase } from "./secrets.ts";
import type { AttemptedWrite, CaseTester } from "./tester.ts";

export interface CaseInputs {
  readonly manifest?: KubeObject;
  readonly oldObject?: KubeObject;
  readonly state: readonly KubeObject[];
}

/** The case passes if both lists are empty. */
export interface CaseResult {
  readonly mismatches: readonly Mismatch[];
  /** What plugins threw, with its place. */
  readonly faults: readonly string[];
}

export async function runCase(tester: CaseTester, testCase: TestCase, inputs: CaseInputs): Promise<CaseResult> {
  const { manifest, oldObject, state } = inputs;
  const { expect } = testCase;
  const { admission, result: review } = manifest ? await tester.judge(manifest, { ...testCase, oldObject }) : {};
  const writes: AttemptedWrite[] = [...(review?.writes ?? [])];
  let failure: string | undefined;
  if (testCase.reconcile) {
    if (admission) await tester.keep(admission);
    try {
      writes.push(...(await tester.reconcile()));
    } catch (error) {
      if (!(error instanceof ControllerFault)) throw error;
      failure = error.message;
    }
  }
  const lookUp = (objects: readonly KubeObject[] = []) => Promise.all(objects.map((it) => tester.stored(it)));
  const happened: Happened = { review, writes, state: await lookUp(expect.state), absent: await lookUp(expect.absent) };
  const found = failure ? [] : mismatches(expect, happened);
  if (!failure && found.length === 0) return { mismatches: [], faults: [] };

  const conceal = concealerOfCase({ expect, given: [manifest, oldObject], state }, happened);
  const faults = new Set([...(review?.exceptions ?? []).map(describeException), ...(failure ? [failure] : [])]);
  return {
    mismatches: found.map(({ path, ...texts }) => ({ path, ...mapStrings(texts, conceal) })),
    faults: [...faults].map(conceal),
  };
}
