// Sends a test's objects through its policies.
import type { KubeObject, StoredObject } from "../../kube/objects.ts";
import type { Finding } from "../../policies/kyverno/finding.ts";
import { GeneratingPolicy, type Generated } from "../../policies/kyverno/generating.ts";
import type { Surroundings } from "../../policies/kyverno/host.ts";
import { MutatingPolicy, type Mutated } from "../../policies/kyverno/mutating.ts";
import { requestFor } from "../../policies/kyverno/objects.ts";
import { ValidatingPolicy } from "../../policies/kyverno/validating.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { runBound } from "./native.ts";
import type { Compiled } from "./policies.ts";
import { identityOf, type Operation, type Setup } from "./setup.ts";
import { surroundingsOf } from "./world.ts";

export interface Verdict extends Mutated, Generated {
  readonly by: Compiled;
  /** What the policy needed and a test cannot give, which makes the result worthless. */
  readonly lacked: string | undefined;
}

/** A resource, a payload or a target. */
export interface Subject {
  readonly given: StoredObject;
  /** A payload's path. */
  readonly path?: string;
  readonly isTarget?: boolean;
  /** After all mutations. */
  result: KubeObject;
  /** From the policies whose rules match. */
  readonly verdicts: Verdict[];
}

export class Judge {
  readonly #surroundings = new Map<Compiled, Surroundings>();
  readonly #subjects = new Map<Operation, Promise<Subject[]>>();

  constructor(
    private readonly setup: Setup,
    private readonly policies: readonly Compiled[],
  ) {
    for (const it of policies)
      this.#surroundings.set(it, surroundingsOf(setup.world, "reads" in it.policy ? it.policy.reads : {}));
  }

  subjects(operation: Operation): Promise<Subject[]> {
    const judged = this.#subjects.get(operation) ?? this.#judgeAll(operation);
    this.#subjects.set(operation, judged);
    return judged;
  }

  async #judgeAll(operation: Operation): Promise<Subject[]> {
    const subjectOf = (given: StoredObject): Subject => ({ given, result: given, verdicts: [] });
    const resources = this.setup.resources.map(subjectOf);
    const targets = this.setup.targets.map((it) => ({ ...subjectOf(it), isTarget: true }));
    const payloads = Array.from(this.setup.payloads, ([path, it]) => ({ ...subjectOf(it), path }));
    for (const subject of resources) {
      for (const by of this.policies)
        this.#note(subject, by, await this.#judge(by, this.#requestOf(subject, operation)));
      for (const by of this.policies) await this.#mutateTargets(by, this.#requestOf(subject, operation), targets);
    }
    for (const subject of payloads)
      for (const by of this.policies) this.#note(subject, by, await this.#judgeDocument(by, subject.given));
    return [...resources, ...targets, ...payloads];
  }

  #note(subject: Subject, by: Compiled, found: Mutated | undefined): void {
    const [lacked] = this.setup.lacking.splice(0);
    if (found) subject.verdicts.push({ ...found, by, lacked });
    subject.result = found?.object ?? subject.result;
  }

  #requestOf({ result }: Subject, operation: Operation): AdmissionRequest {
    const { world, userInfo, subresources } = this.setup;
    const request = { ...requestFor(result as StoredObject, world.kinds.of(result), operation), userInfo };
    const { subresource, parentResource } =
      subresources.find(
        ({ subresource: { group = "", version, kind } }) =>
          [group, version, kind].join() === [request.kind.group, request.kind.version, request.kind.kind].join(),
      ) ?? {};
    if (!subresource || !parentResource) return request;
    const { group = "", version = "", name: resource } = parentResource;
    return { ...request, resource: { group, version, resource }, subResource: subresource.name.split("/")[1] };
  }

  async #judge(by: Compiled, request: AdmissionRequest): Promise<Mutated | undefined> {
    const [{ policy }, surroundings] = [by, this.#surroundings.get(by) as Surroundings];
    if ("strict" in policy) return runBound(policy, request, this.setup.world);
    if (policy instanceof ValidatingPolicy && policy.isForJson)
      return this.#judgeDocument(by, (request.object ?? request.oldObject) as KubeObject);
    if (!(await policy.matches(request, surroundings))) return undefined;
    if (policy instanceof ValidatingPolicy) return policy.validate(request, surroundings);
    if (policy instanceof GeneratingPolicy) return policy.generate(request, surroundings);
    return policy.hasOwnTargets ? policy.trigger(request, surroundings) : policy.mutate(request, surroundings);
  }

  async #judgeDocument(by: Compiled, object: KubeObject): Promise<Finding | undefined> {
    if (!(by.policy instanceof ValidatingPolicy && by.policy.isForJson)) return undefined;
    const request = requestFor({ metadata: { name: "" } }, { apiVersion: "", kind: "", resource: "" }, "CREATE");
    return by.policy.validate({ ...request, object }, this.#surroundings.get(by) as Surroundings);
  }

  async #mutateTargets(by: Compiled, request: AdmissionRequest, targets: readonly Subject[]): Promise<void> {
    const [{ policy }, surroundings] = [by, this.#surroundings.get(by) as Surroundings];
    if (!(policy instanceof MutatingPolicy && policy.spec.evaluation?.mutateExisting?.enabled)) return;
    if (targets.length === 0 || !(await policy.matches(request, surroundings))) return;
    const triggered = await policy.trigger(request, surroundings);
    if (triggered.result === "skip") return;
    const named = triggered.targets && new Set(triggered.targets.map(identityOf));
    for (const target of targets.filter(({ given }) => named?.has(identityOf(given)) ?? true)) {
      const [object, kind] = [target.result as StoredObject, this.setup.world.kinds.of(target.given)];
      const found =
        triggered.result === "error" ? triggered : await policy.mutateStored(object, kind, surroundings, request);
      this.#note(target, by, found);
    }
  }
}
