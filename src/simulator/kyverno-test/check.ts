// One expected result, against what the policy found. What cannot be checked has failed.
import { setDefaults } from "../../kube/defaults/defaults.ts";
import { cloneJson } from "../../kube/json.ts";
import { qualifiedName, type KubeObject, type StoredObject } from "../../kube/objects.ts";
import { differences, withoutBookkeeping } from "./compare.ts";
import type { Files } from "./files.ts";
import type { Expected } from "./format.ts";
import type { Subject, Verdict } from "./judge.ts";
import type { Kinds } from "./kinds.ts";
import { identityOf } from "./setup.ts";

const SEVERITY = ["skip", "pass", "error", "fail"];

export const titleOf = ({ kind, metadata }: KubeObject) =>
  `${kind} ${qualifiedName(metadata.name ?? "", metadata.namespace)}`;

export function isOfPolicy({ policy }: Expected, { metadata: { name, namespace } }: StoredObject): boolean {
  return policy === name || policy === `${namespace ?? policy.split("/")[0]}/${name}`;
}

/** Where several bindings or triggers have each given one, the worst. */
export function verdictOn({ verdicts }: Subject, expected: Expected): Verdict | undefined {
  const own = verdicts.filter(({ by }) => isOfPolicy(expected, by.document));
  return own.sort((left, right) => SEVERITY.indexOf(left.result) - SEVERITY.indexOf(right.result)).at(-1);
}

function resultOf({ result, by }: Verdict): Expected["result"] {
  const isUnscored = by.document.metadata.annotations?.["policies.kyverno.io/scored"] === "false";
  return result === "fail" && isUnscored ? "warn" : result;
}

function defaulted(object: KubeObject): KubeObject {
  const copy = cloneJson(object);
  setDefaults(copy);
  return copy;
}

export class Checker {
  constructor(
    private readonly files: Files,
    private readonly kinds: Kinds,
    /** Kyverno's runner then drops a generated object's annotations, so a test's file may lack them. */
    private readonly hasCluster: boolean,
  ) {}

  /** A line for each fault. */
  async faults(expected: Expected, subject: Subject): Promise<string[]> {
    const verdict = verdictOn(subject, expected);
    if (verdict?.lacked) return [`cannot be checked: ${verdict.lacked}`];
    if (!verdict && expected.result !== "skip")
      return [`expected ${expected.result}, but the policy's matchConstraints leave it out, which is a skip`];
    if (verdict && resultOf(verdict) !== expected.result)
      return [`expected ${expected.result}, got ${resultOf(verdict)}${verdict.message && `: ${verdict.message}`}`];
    return [
      ...(await this.#patchFaults(expected, subject, verdict)),
      ...(await this.#generationFaults(expected, verdict)),
    ];
  }

  async #namesakes(paths: readonly string[], object: KubeObject): Promise<StoredObject[]> {
    const objects = (await this.files.objects(paths)).map(({ value }) => this.kinds.settle(value));
    return objects.filter((it) => identityOf(it) === identityOf(object as StoredObject));
  }

  async #patchFaults({ patchedResources: file }: Expected, subject: Subject, verdict: Verdict | undefined) {
    if (!file) return [];
    const isNative = verdict && "strict" in verdict.by.policy;
    const actual = (isNative && verdict.object) || subject.result;
    const [wanted] = await this.#namesakes([file], actual);
    if (!wanted) return [`cannot be checked: ${file} has no ${titleOf(actual)}`];
    // Kubernetes' own policies fill in defaults as they go, and Kyverno's runner does not.
    const hasDefaults = subject.verdicts.some(({ by, object }) => object && "strict" in by.policy);
    const found = hasDefaults ? differences(defaulted(wanted), defaulted(actual)) : differences(wanted, actual);
    return found.map((it) => `unlike ${file}, ${it}`);
  }

  async #generationFaults({ result, generatedResource, generatedResources }: Expected, verdict: Verdict | undefined) {
    const paths = generatedResources.length > 0 || !generatedResource ? generatedResources : [generatedResource];
    if (paths.length === 0 || result !== "pass" || verdict?.exceptions) return [];
    if (!verdict?.made?.length) return [`it generates nothing, unlike ${paths.join(", ")}`];
    const faults: string[] = [];
    for (const { object } of verdict.made) {
      const against = (wanted: KubeObject) => {
        const annotations = this.hasCluster && !wanted.metadata.annotations ? undefined : object.metadata.annotations;
        const actual = { ...object, metadata: { ...object.metadata, annotations } };
        return differences(withoutBookkeeping(wanted), withoutBookkeeping(actual));
      };
      const [nearest] = (await this.#namesakes(paths, object)).map(against).sort((a, b) => a.length - b.length);
      const found = nearest ?? [`it is not in ${paths.join(", ")}`];
      faults.push(...found.map((it) => `the generated ${titleOf(object)}: ${it}`));
    }
    return faults;
  }
}
