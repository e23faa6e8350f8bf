// One document of a test file: a config, a state and their cases.
import { dirname, isAbsolute, join } from "node:path";
import type { KubeObject } from "../../kube/objects.ts";
import { firstIssue } from "../../sdk/issues.ts";
import { asState } from "../../cluster/state-source.ts";
import { objectsAt, readObjects, type SourceObject } from "../../documents/objects.ts";
import { faultAt, type SourceDocument } from "../../documents/read.ts";
import { InputError, messageOf } from "../../base/errors.ts";
import type { JsonObject } from "../../kube/json.ts";
import { isAdmissionReview } from "../admit.ts";
import { ManifestFault } from "../manifest-fault.ts";
import { runCase, type CaseResult } from "./case.ts";
import { REQUEST_KEYS, suiteSchema, type TestCase } from "./format.ts";
import { openTester, type CaseTester } from "./tester.ts";

export interface LoadedCase {
  readonly name: string;
  /** The file and line of the case, or of a key below its `expect`. */
  placeOf(expectation?: readonly PropertyKey[]): string;
  /** Throws an `InputError` if the case cannot be judged. */
  run(): Promise<CaseResult>;
}

const beside = ({ file }: SourceDocument, path: string) => (isAbsolute(path) ? path : join(dirname(file), path));

async function objectsOf(document: SourceDocument, path: PropertyKey[], given: string | JsonObject) {
  const { objects, faults } =
    typeof given === "string"
      ? await readObjects(beside(document, given)).catch((error: unknown) => {
          throw faultAt(document, path, messageOf(error));
        })
      : objectsAt(document, path, given);
  if (faults[0]) throw faults[0];
  return objects;
}

async function objectOf(document: SourceDocument, path: PropertyKey[], given: string | JsonObject) {
  const objects = await objectsOf(document, path, given);
  if (objects[0] && objects.length === 1) return objects[0];
  throw faultAt(document, path, `${String(path.at(-1))} must be one object, and this is ${objects.length}`);
}

async function loadAndRun(
  document: SourceDocument,
  at: number,
  testCase: TestCase,
  tester: CaseTester,
  state: readonly KubeObject[],
) {
  const load = (key: "manifest" | "oldObject") =>
    testCase[key] ? objectOf(document, ["cases", at, key], testCase[key]) : undefined;
  const manifest = await load("manifest");
  const isReview = manifest && isAdmissionReview(manifest.value);
  const unused = isReview && REQUEST_KEYS.find((key) => testCase[key]);
  if (unused) throw faultAt(document, ["cases", at, unused], `an AdmissionReview has its own ${unused}`);
  if (isReview && testCase.reconcile)
    throw faultAt(document, ["cases", at, "reconcile"], "an AdmissionReview is not stored: give a manifest");
  const inputs = { manifest: manifest?.value, oldObject: (await load("oldObject"))?.value, state };
  return runCase(tester, testCase, inputs).catch((error: unknown) => {
    if (!(error instanceof ManifestFault)) throw error;
    throw manifest ? faultAt(manifest, error.path, error.message) : faultAt(document, ["cases", at], error.message);
  });
}

/** Throws an `InputError` if the document, its config or its state is broken. */
export async function loadSuite(document: SourceDocument): Promise<LoadedCase[]> {
  const placeOf = (...path: PropertyKey[]) => `${document.file}:${document.lineOf(path)}`;
  const { data: suite, error } = suiteSchema.safeParse(document.value);
  if (error) {
    // A misspelt key is also a missing one, and the spelling is what to fix.
    error.issues.sort((a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"));
    const { path, text } = firstIssue(error);
    throw new InputError(`${placeOf(...path)}: ${text}`);
  }

  const state: SourceObject[][] = [];
  for (const [at, given] of (suite.state ?? []).entries()) state.push(await objectsOf(document, ["state", at], given));
  const objects = asState(state.flat());
  const open = () =>
    openTester({
      config: typeof suite.config === "string" ? beside(document, suite.config) : suite.config,
      folder: dirname(document.file),
      placeOf: (path) => placeOf("config", ...path),
      state: objects,
    });
  const shared = await open();
  return suite.cases.map((testCase, at) => ({
    name: testCase.name,
    placeOf: (expectation) => placeOf("cases", at, ...(expectation ? ["expect", ...expectation] : [])),
    // Controllers change the state, which the next case must not see.
    run: async () => loadAndRun(document, at, testCase, testCase.reconcile ? await open() : shared, objects),
  }));
}
