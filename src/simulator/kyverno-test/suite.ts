// One document of a kyverno-test.yaml. Each result that it expects of a resource is a case.
import { InputError } from "../../base/errors.ts";
import type { SourceDocument } from "../../documents/read.ts";
import { qualifiedName } from "../../kube/objects.ts";
import { isSecret, SecretValues } from "../../recording/redact/secret-values.ts";
import { Checker, isOfPolicy, titleOf, verdictOn } from "./check.ts";
import { Files } from "./files.ts";
import { readAs, testSchema, type Expected, type Test } from "./format.ts";
import { Judge, type Subject } from "./judge.ts";
import { compilePolicies, type Policies } from "./policies.ts";
import { setUp, type Setup } from "./setup.ts";

export interface CheckedCase {
  readonly name: string;
  /** Empty if it passes. */
  readonly faults: readonly string[];
}

/** What a result says about some resources. */
interface Wanted {
  readonly name: string;
  readonly subjects: readonly Subject[];
}

function wantedBy(expected: Expected, subjects: readonly Subject[]): Wanted[] {
  const isNamed = (name: string, { path, given: { metadata } }: Subject) =>
    path
      ? path === name.replace(/^\.\//, "")
      : name === metadata.name || name === `${metadata.namespace ?? ""}/${metadata.name}`;
  const named = expected.resources.map((name) => ({ name, subjects: subjects.filter((it) => isNamed(name, it)) }));
  const specified = expected.resourceSpecs.map(({ group, version = "", namespace = "", name }) => ({
    name: qualifiedName(name, namespace),
    subjects: subjects.filter(
      (it) => isNamed(`${namespace}/${name}`, it) && it.given.apiVersion === qualifiedName(version, group),
    ),
  }));
  if (named.length + specified.length > 0) return [...named, ...specified];
  const judged = subjects.filter((it) => verdictOn(it, expected));
  if (judged.length === 0) return [{ name: "every resource", subjects }];
  return judged.map((it) => ({ name: it.path ?? titleOf(it.given), subjects: [it] }));
}

function whyUncheckable(test: Test, expected: Expected, policies: Policies | InputError): string | undefined {
  if (test.httpPayloads.length + test.envoyPayloads.length > 0) return "Sluice judges no HTTP or Envoy requests";
  if (policies instanceof InputError) return policies.message;
  if (policies.compiled.some(({ document }) => isOfPolicy(expected, document))) return undefined;
  const name = expected.policy.split("/").at(-1) ?? "";
  return policies.lacking.get(name) ?? `the test's files hold no policy ${expected.policy}`;
}

async function faultsOf(expected: Expected, { name, subjects }: Wanted, checker: Checker): Promise<string[]> {
  if (subjects.length === 0) return [`cannot be checked: the test's files hold no resource ${name}`];
  // A name may be that of several kinds, of which the policy is for some.
  const judged = subjects.filter((it) => verdictOn(it, expected));
  const [likeliest] = [...subjects.filter(({ given }) => given.kind === expected.kind), ...subjects];
  const faults: string[] = [];
  for (const subject of judged.length > 0 ? judged : [likeliest as Subject]) {
    const title = judged.length > 1 ? `${subject.path ?? titleOf(subject.given)}: ` : "";
    faults.push(...(await checker.faults(expected, subject)).map((fault) => title + fault));
  }
  return faults;
}

function concealerOf({ resources, world }: Setup) {
  const values = new SecretValues();
  for (const secret of [...resources, ...world.objects].filter(isSecret)) values.noteForeign(secret);
  return values.conceal;
}

/** Throws an `InputError` if the document or a file that it names is broken. */
export async function checkKyvernoTest(document: SourceDocument): Promise<CheckedCase[]> {
  const [test, files] = [readAs(testSchema, document), new Files(document)];
  const setup = await setUp(test, document, files);
  const policies = await compilePolicies(await files.objects([...test.policies, ...test.exceptions])).catch(
    (error: unknown) => (error instanceof InputError ? error : Promise.reject(error as Error)),
  );
  const judge = new Judge(setup, policies instanceof InputError ? [] : policies.compiled);
  const checker = new Checker(files, setup.world.kinds, test.clusterResources.length > 0);
  const conceal = concealerOf(setup);
  const cases: CheckedCase[] = [];
  for (const [at, expected] of test.results.entries()) {
    const why = whyUncheckable(test, expected, policies);
    for (const wanted of wantedBy(expected, await judge.subjects(expected.operation || setup.operation))) {
      const faults = why ? [`cannot be checked: ${why}`] : await faultsOf(expected, wanted, checker);
      cases.push({
        name: `${expected.policy}: ${wanted.name}: ${expected.result}`,
        faults: faults.map((fault) => `${document.file}:${document.lineOf(["results", at])}: ${conceal(fault)}`),
      });
    }
  }
  return cases;
}
