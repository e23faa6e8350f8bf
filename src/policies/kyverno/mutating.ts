// A MutatingPolicy or a NamespacedMutatingPolicy.
import { Activation, CelError, toJson, type Program } from "../../cel/index.ts";
import { cloneJson, equalJson, stringifyJson } from "../../kube/json.ts";
import { groupOf, type KubeObject, type ServedKind, type StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Acts, Plugin, Rule } from "../../sdk/plugin.ts";
import type { Reads } from "../../sdk/reads.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { covers } from "../../sdk/rule-matching.ts";
import { compileConditions, type Condition } from "../common/conditions.ts";
import { MutationError } from "../common/errors.ts";
import { readSpec } from "../common/fields.ts";
import { applyMutation, compileMutations, type Mutation } from "../common/mutations.ts";
import { namespaceObjects } from "../common/review.ts";
import { builtInSchema } from "../common/schemas/built-in.ts";
import { schemaOf, schemaReads } from "../common/schemas/lookup.ts";
import { ANY, type Schema } from "../common/schemas/schema.ts";
import type { PolicySettings } from "../family.ts";
import { putTemplate, whyUnchangeable } from "./autogen.ts";
import { Bindings } from "./bindings.ts";
import { erred, PASSED, skipped, type Finding } from "./finding.ts";
import { BAD_REQUEST, hookOf } from "./hook.ts";
import type { Host, Surroundings } from "./host.ts";
import { kindsIn, type Kinds } from "./kinds-in.ts";
import { itemsOf, requestFor } from "./objects.ts";
import { inSpec, Policy } from "./policy.ts";
import { Scope } from "./scope.ts";
import { mutatingSpec, type MutatingSpec } from "./specs.ts";

export interface Mutated extends Finding {
  /** A new object, if the mutations ran, whether or not they changed anything. */
  readonly object?: KubeObject;
  /** Where a stored object's change must be written, such as `resize`. */
  readonly subresource?: string | undefined;
}

export interface Triggered extends Finding {
  /** What the policy's expression for targets gives, if it has one. */
  readonly targets?: readonly StoredObject[];
}

const POD = { group: "", version: "v1", kind: "Pod" };

export class MutatingPolicy extends Policy<MutatingSpec> {
  /** The stored objects that `mutateExisting` is for, unless an expression names them. */
  readonly targetScope: Scope;
  /** Its targets are not the objects that trigger it. */
  readonly hasOwnTargets: boolean;
  readonly #mutations: readonly Mutation[];
  readonly #targetConditions: readonly Condition[];
  readonly #targetProgram: Program | undefined;

  constructor(documents: readonly StoredObject[], settings: PolicySettings) {
    const spec = readSpec(mutatingSpec, documents, 0);
    const { expression, ...targets } = spec.targetMatchConstraints ?? {};
    const hasOwnTargets = Boolean(
      spec.evaluation?.mutateExisting?.enabled && (expression || targets.resourceRules?.length),
    );
    super(documents, settings, spec, "mutating", hasOwnTargets ? [] : spec.autogen?.podControllers?.controllers);
    const { expressions, environment } = this;
    this.#mutations = compileMutations(expressions, environment, spec.mutations, inSpec("mutations"));
    const given = compileConditions(
      expressions,
      environment,
      spec.targetMatchConditions,
      inSpec("targetMatchConditions"),
    );
    // What the policy leaves alone in a review, it also leaves alone once stored.
    this.#targetConditions = hasOwnTargets ? given : [...this.conditions, ...given];
    const at = inSpec("targetMatchConstraints", "expression");
    this.#targetProgram = expression ? expressions.compile(environment, expression, at) : undefined;
    this.targetScope = new Scope(this.document, hasOwnTargets ? targets : withAnyOperation(spec.matchConstraints));
    this.hasOwnTargets = hasOwnTargets;
  }

  override get reads(): Reads {
    const rules = this.#targetProgram ? [{ apiGroups: ["*"], apiVersions: [], resources: [], operations: [] }] : [];
    return {
      ...super.reads,
      ...schemaReads([...this.scope.rules, ...this.targetScope.rules, ...rules]),
      ...(this.targetScope.selectsNamespaces && { namespaces: namespaceObjects }),
    };
  }

  /** The kinds that its expression for targets gives. `undefined` if it has none. */
  get targetKinds(): Kinds | undefined {
    return this.#targetProgram && kindsIn([this.#targetProgram.tree], this.reach);
  }

  /** Its own targets cannot be found or changed but for some trigger. */
  get needsTrigger(): boolean {
    return (
      this.#targetProgram !== undefined || this.expressions.reads("request") || this.expressions.reads("oldObject")
    );
  }

  get acts(): Acts | undefined {
    if (!this.spec.evaluation?.mutateExisting?.enabled) return undefined;
    const triggers = new Scope(this.document, this.spec.matchConstraints).rules;
    const named = this.targetKinds?.kinds.map(({ apiVersion, resource }): Rule => ({
      apiGroups: [groupOf(apiVersion)],
      apiVersions: ["*"],
      resources: [resource],
      operations: ["*"],
    }));
    return { triggers, changes: named ?? this.targetScope.rules };
  }

  /** The request's object is left as it is. */
  mutate(request: AdmissionRequest, surroundings: Surroundings): Mutated | Promise<Mutated> {
    if (!request.object) return skipped("there is no object");
    const isWorkload = this.isWorkload(request);
    return this.evaluate(request, surroundings, (host): Mutated => {
      const bindings = this.bind(new Bindings(host, request), isWorkload);
      if (!(bindings instanceof Bindings)) return bindings;
      if (isWorkload) return this.#mutateWorkload(request, bindings);
      return this.#run(bindings, this.conditions, () => schemaOf(request, surroundings, host.answers));
    });
  }

  /** Whether a request that it matches sets off its changes to stored objects: it does if the result is a pass. */
  async trigger(request: AdmissionRequest, surroundings: Surroundings): Promise<Triggered> {
    return this.evaluate(request, surroundings, (host): Triggered => {
      const unmet = this.unmet(new Activation(new Bindings(host, request)), host);
      if (unmet || !this.#targetProgram) return unmet ?? PASSED;
      const activation = new Activation(new Bindings(host, request, request.object ?? request.oldObject));
      const value = this.#targetProgram.evaluate(activation, host.budget);
      const json = value instanceof CelError ? value : toJson(value, host.budget);
      if (json instanceof CelError) return erred(`the expression for its targets failed: ${json.message}`);
      return { ...PASSED, targets: itemsOf(json) };
    });
  }

  /** For `mutateExisting`. The result is a skip if the object is no target. With no trigger, it is its own. */
  async mutateStored(
    target: StoredObject,
    kind: ServedKind,
    surroundings: Surroundings,
    trigger?: AdmissionRequest,
  ): Promise<Mutated> {
    const subresource = this.hasOwnTargets ? subresourceIn(this.targetScope.rules, kind) : undefined;
    const own = { ...requestFor(target, kind, "UPDATE"), subResource: subresource };
    return this.evaluate(own, surroundings, (host): Mutated => {
      const isTarget = this.#targetProgram ? this.targetScope.admits(own) : this.targetScope.matches(own, host);
      if (!isTarget) return skipped("it is not among the policy's targets");
      const bindings = this.bind(new Bindings(host, trigger ?? own, target, null, target.metadata.namespace ?? ""));
      if (!(bindings instanceof Bindings)) return bindings;
      return {
        ...this.#run(bindings, this.#targetConditions, () => schemaOf(own, surroundings, host.answers)),
        subresource,
      };
    });
  }

  /** Its pods meet the policy too, so a change that would then be made a second time is left to them. */
  #mutateWorkload(request: AdmissionRequest, bindings: Bindings): Mutated {
    const why = whyUnchangeable(request);
    if (why) return skipped(why);
    const schema = () => builtInSchema(POD) as Schema;
    const before = bindings.object;
    const first = this.#run(bindings, this.conditions, schema);
    if (!first.object) return first;
    const again = equalJson(first.object, before) ? first : this.#run(bindings, this.conditions, schema);
    if (again.result === "error" || !equalJson(again.object ?? first.object, first.object))
      return skipped("its change cannot be made twice, so only the workload's pods get it");
    const object = cloneJson(request.object as KubeObject);
    putTemplate(object, first.object);
    return { ...first, object };
  }

  /** Each mutation works on a copy, since a variable keeps the value that it had when first read. */
  #run(bindings: Bindings, conditions: readonly Condition[], schema: () => Schema): Mutated {
    const [activation, { host }] = [new Activation(bindings), bindings];
    const unmet = this.unmet(activation, host, conditions);
    if (unmet) return unmet;
    const options = { replacesAtomic: this.spec.evaluation?.useServerSideApply, budget: host.budget };
    const before = bindings.object as KubeObject;
    for (const [index, mutation] of this.#mutations.entries()) {
      const draft = cloneJson(bindings.object as KubeObject);
      try {
        applyMutation(mutation, activation, draft, mutation.isPatch ? ANY : schema(), options);
      } catch (error) {
        if (error instanceof MutationError) return erred(`mutations[${index}] failed: ${error.message}`);
        throw error;
      }
      chargeFor(draft, host);
      bindings.object = draft;
    }
    const object = bindings.object as KubeObject;
    if (placeOf(object) !== placeOf(before)) return erred("a mutation cannot change an object's kind or namespace");
    return this.annotated({ ...PASSED, object }, activation, host);
  }
}

function subresourceIn(rules: readonly Rule[], { apiVersion, resource }: ServedKind): string | undefined {
  const patterns = rules.filter((it) => covers(it.apiGroups, groupOf(apiVersion))).flatMap((it) => it.resources);
  const [, child] = patterns.map((it) => it.split("/")).find(([parent]) => parent === resource) ?? [];
  return child === "*" ? undefined : child;
}

const placeOf = ({ apiVersion, kind, metadata }: KubeObject) => stringifyJson([apiVersion, kind, metadata?.namespace]);

function chargeFor(copy: KubeObject, { home, budget }: Host): void {
  if (home !== undefined) budget.steps -= stringifyJson(copy).length / 4;
}

function withAnyOperation(match: MutatingSpec["matchConstraints"]): MutatingSpec["matchConstraints"] {
  const widen = (rules: typeof match.resourceRules) => rules?.map((it) => ({ ...it, operations: ["*" as const] }));
  return {
    ...match,
    resourceRules: widen(match.resourceRules),
    excludeResourceRules: widen(match.excludeResourceRules),
  };
}

export default function mutating(documents: readonly StoredObject[], settings: PolicySettings): Plugin {
  const policy = new MutatingPolicy(documents, settings);
  const { failurePolicy = "Fail", reinvocationPolicy = "Never", evaluation } = policy.spec;
  const declared = { ...policy.declare({ failurePolicy, reinvocationPolicy }), acts: policy.acts };
  // Mutations that are written for other objects must not be tried on the trigger.
  const isAdmitting = (evaluation?.admission?.enabled ?? true) && evaluation?.mode !== "JSON" && !policy.hasOwnTargets;

  function act({ result, message, object }: Mutated, request: AdmissionRequest, context: Context): void {
    if (object) request.object = object;
    if (result !== "error") return;
    if (failurePolicy === "Ignore") context.skip(`an error is ignored: ${message}`);
    else context.deny(message, { code: BAD_REQUEST });
  }

  if (!isAdmitting) return { ...declared, rules: [] };
  return { ...declared, mutate: hookOf(policy, (request, context) => policy.mutate(request, context), act) };
}
