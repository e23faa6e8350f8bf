// What a validating and a mutating binding have in common: which requests are theirs, and with which parameters.
import { messageOf } from "../../base/errors.ts";
import type { Environment } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { HookSettings, Plugin } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { compileConditions, firstUnmet, type Condition, type Unmet } from "../common/conditions.ts";
import type { Spot } from "../common/errors.ts";
import { Expressions } from "../common/expressions.ts";
import { matchingOf, type Matching } from "../common/matching.ts";
import { namespaceObjects, type Results, type Review } from "../common/review.ts";
import { environmentFor } from "./environments.ts";
import { Params, type Found } from "./params.ts";
import type { BindingSpec, PolicySpec } from "./specs.ts";

export const [BINDING, POLICY, DEFINITION] = [0, 1, 2];

export const inPolicy = (field: string): Spot => ({ document: POLICY, path: ["spec", field] });

const NO_PARAMS: Found = [null];

export class Binding {
  readonly expressions = new Expressions();
  /** Its `failurePolicy` is Ignore. */
  readonly forgives: boolean;
  readonly #rules: Matching["rules"];
  readonly #selects: Matching["selects"];
  readonly #conditions: readonly Condition[] | undefined;
  readonly #withVariables: (environment: Environment) => Environment;
  readonly #signature: string;
  #params: Params | undefined;

  constructor(
    private readonly documents: readonly StoredObject[],
    private readonly spec: BindingSpec,
    private readonly policy: PolicySpec,
  ) {
    const checks = environmentFor("checks", Boolean(policy.paramKind));
    this.forgives = policy.failurePolicy === "Ignore";
    ({ rules: this.#rules, selects: this.#selects } = matchingOf(policy.matchConstraints, spec.matchResources));
    if (policy.matchConditions.length > 0)
      this.#conditions = compileConditions(
        this.expressions,
        checks,
        policy.matchConditions,
        inPolicy("matchConditions"),
      );
    this.#withVariables = this.expressions.variables(checks, policy.variables, inPolicy("variables"));
    this.#signature = documents[BINDING]?.metadata.name.includes(spec.policyName) ? "" : ` (policy ${spec.policyName})`;
  }

  environment(use: Parameters<typeof environmentFor>[0]): Environment {
    return this.#withVariables(environmentFor(use, Boolean(this.policy.paramKind)));
  }

  /** Call it once every expression is compiled. */
  declare(settings: HookSettings): Pick<Plugin, "rules" | "reads" | "authorizes"> {
    const { expressions, documents } = this;
    const [{ paramKind }, { paramRef }] = [this.policy, this.spec];
    this.#params =
      paramKind && paramRef && new Params(paramKind, paramRef, expressions.fieldsOf("params"), documents[DEFINITION]);
    return {
      rules: this.#rules.map((rule) => ({ ...rule, ...settings })),
      reads: { ...this.#params?.reads, ...(expressions.reads("namespaceObject") && { namespaces: namespaceObjects }) },
      authorizes: expressions.authorizes,
    };
  }

  /** Sluice adds the binding's name to a message, which often holds the policy's. */
  signed(message: string): string {
    return message + this.#signature;
  }

  /** One run of the policy for each. A text is a fault in its set-up. */
  paramsFor(review: Review): Found {
    return this.#params ? this.#params.find(review) : NO_PARAMS;
  }

  unmet(results: Results): Unmet | undefined {
    return this.#conditions && firstUnmet(this.#conditions, results.forConditions);
  }

  /** For an error that only the `failurePolicy` decides on. */
  fail(context: Context, message: string, code: number): void {
    if (this.forgives) ignore(context, message);
    else context.deny(this.signed(message), { code });
  }

  /** Tests what rules cannot say. */
  takes(request: AdmissionRequest, context: Context): boolean {
    if (!this.#selects || this.#selects(request)) return true;
    context.skip("its rules leave this request out");
    return false;
  }

  /** The `failurePolicy`, for a cluster that cannot be read. */
  fault(context: Context, error: unknown, forgives = this.forgives): void {
    if (!forgives) throw error;
    context.report("it cannot read the cluster, and so lets requests through");
    ignore(context, messageOf(error));
  }
}

export const ignore = (context: Context, message: string) => context.skip(`an error is ignored: ${message}`);
