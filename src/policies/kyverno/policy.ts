// What Kyverno's three kinds of policy have in common. A compiled policy keeps no state, and changes nothing itself.
import { messageOf } from "../../base/errors.ts";
import { CelError, type Activation, type Environment } from "../../cel/index.ts";
import { stringifyJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { servedKinds } from "../../kube/state-kinds.ts";
import type { HookSettings, Plugin } from "../../sdk/plugin.ts";
import type { Reads } from "../../sdk/reads.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { compileConditions, firstUnmet, type Condition } from "../common/conditions.ts";
import { PolicyFault, type Spot } from "../common/errors.ts";
import { namespaceObjects } from "../common/review.ts";
import { annotationValues, compileAnnotations, type Annotation } from "../common/validations.ts";
import { settle } from "../common/waiting.ts";
import type { PolicySettings } from "../family.ts";
import { asPod, withWorkloads } from "./autogen.ts";
import { Bindings } from "./bindings.ts";
import { environmentFor, KyvernoExpressions, type Use } from "./environments.ts";
import { applyExceptions, soundExceptions, type Exception } from "./exceptions.ts";
import { EXCEPTION, homeOf } from "./names.ts";
import { erred, skipped, type Finding } from "./finding.ts";
import { Host, type Reach, type Surroundings } from "./host.ts";
import { asksAccess, readsOf, refuseLacks, varies } from "./needs.ts";
import { Scope } from "./scope.ts";
import type { PolicySpec } from "./specs.ts";

const MAX_NAMESPACED_KIB = 64;

export const inSpec = (...path: PropertyKey[]): Spot => ({ document: 0, path: ["spec", ...path] });

/** Background work asks the policy itself, which says more than its hooks can. */
export type PolicyPlugin = Plugin & { readonly policy?: Policy };

/** Its constructor throws a `PolicyFault`. */
export abstract class Policy<Spec extends PolicySpec = PolicySpec> {
  readonly document: StoredObject;
  readonly reach: Reach;
  /** With the workloads that autogen adds. */
  readonly scope: Scope;
  protected readonly expressions = new KyvernoExpressions();
  protected readonly environment: Environment;
  protected readonly conditions: readonly Condition[];
  readonly #annotations: readonly Annotation[];
  readonly #exceptions: readonly Exception[];
  readonly #hasWorkloads: boolean;

  /** `controllers` are those of autogen: all if it is `undefined`. */
  constructor(
    documents: readonly StoredObject[],
    settings: PolicySettings,
    readonly spec: Spec,
    use: Use,
    controllers: readonly string[] | undefined,
  ) {
    this.document = documents[0] as StoredObject;
    const home = homeOf(this.document);
    if (home !== undefined && stringifyJson(spec).length > MAX_NAMESPACED_KIB * 1024)
      throw new PolicyFault(`a namespaced policy may be at most ${MAX_NAMESPACED_KIB} KiB`, inSpec());
    const definitions = documents.filter(({ kind }) => kind === "CustomResourceDefinition");
    this.reach = { home, httpHosts: settings.httpHosts, kinds: servedKinds(definitions) };
    const { matchConstraints = {} } = spec;
    const extended = withWorkloads(matchConstraints, controllers);
    this.#hasWorkloads = extended !== undefined;
    this.scope = new Scope(this.document, extended ?? matchConstraints);

    const [{ expressions }, base] = [this, environmentFor(use, home !== undefined)];
    const environment = (this.environment = expressions.variables(base, spec.variables, inSpec("variables"))(base));
    this.conditions = compileConditions(expressions, environment, spec.matchConditions, inSpec("matchConditions"));
    this.#annotations = compileAnnotations(expressions, environment, spec.auditAnnotations, inSpec("auditAnnotations"));
    const exceptions = documents.filter(({ kind }) => kind === EXCEPTION);
    this.#exceptions = soundExceptions(exceptions, home !== undefined);
  }

  /** What a plugin must declare for its context to serve as `Surroundings`. */
  get reads(): Reads {
    const reads = readsOf(this.#allExpressions, this.reach);
    return this.scope.selectsNamespaces ? { ...reads, namespaces: namespaceObjects } : reads;
  }

  get readsRequester(): boolean {
    return this.#readsOfRequest("userInfo");
  }

  get readsOldObject(): boolean {
    return this.expressions.reads("oldObject") || this.#readsOfRequest("oldObject");
  }

  /** Its result depends on the time or on chance. */
  get isVolatile(): boolean {
    return varies(this.expressions);
  }

  #readsOfRequest(field: string): boolean {
    return this.expressions.fieldsOf("request")?.some((path) => path.split(".")[0] === field) ?? true;
  }

  /** Whether its `matchConstraints` take the request. The other methods expect that they do. */
  async matches(request: AdmissionRequest, surroundings: Surroundings): Promise<boolean> {
    const host = new Host(this.reach, surroundings, request);
    return settle(() => host.attempt(() => this.scope.matches(request, host)));
  }

  /** For its plugin. Throws a `PolicyFault` if the policy needs something that a cluster's Sluice lacks. */
  declare(settings: HookSettings): Pick<PolicyPlugin, "rules" | "reads" | "authorizes" | "policy"> {
    refuseLacks(this.expressions, this.reach);
    const { timeoutSeconds } = this.spec.webhookConfiguration ?? {};
    return {
      rules: this.scope.rules.map((rule) => ({ ...rule, ...settings, ...(timeoutSeconds && { timeoutSeconds }) })),
      policy: this,
      reads: this.reads,
      authorizes: asksAccess(this.#allExpressions),
    };
  }

  get #allExpressions(): KyvernoExpressions[] {
    return [this.expressions, ...this.#exceptions.map(({ expressions }) => expressions)];
  }

  /** `work` runs again after each wait. It is synchronous if there is none, and what it throws is a finding. */
  protected evaluate<T extends Finding>(
    request: AdmissionRequest,
    surroundings: Surroundings,
    work: (host: Host) => T,
  ): T | Finding | Promise<T | Finding> {
    const host = new Host(this.reach, surroundings, request);
    try {
      const found = settle(() => host.attempt(() => work(host)));
      return found instanceof Promise ? found.catch((error: unknown) => erred(messageOf(error))) : found;
    } catch (error) {
      return erred(messageOf(error));
    }
  }

  protected isWorkload({ resource }: AdmissionRequest): boolean {
    return this.#hasWorkloads && resource.resource !== "pods";
  }

  /** The bindings for the policy's own expressions, or the finding of an exception, which sees a workload whole. */
  protected bind(whole: Bindings, isWorkload = false): Bindings | Finding {
    const allowed = this.#exceptions.length > 0 ? applyExceptions(this.#exceptions, whole) : whole.exceptions;
    if ("result" in allowed) return allowed;
    const { host, asked } = whole;
    const bindings = isWorkload
      ? new Bindings(host, { ...asked, object: asPod(asked.object), oldObject: asPod(asked.oldObject) })
      : whole;
    bindings.exceptions = allowed;
    return bindings;
  }

  protected unmet(activation: Activation, { budget }: Host, conditions = this.conditions): Finding | undefined {
    const unmet = conditions.length > 0 ? firstUnmet(conditions, activation, budget) : undefined;
    return unmet && (unmet.isError ? erred(unmet.why) : skipped(unmet.why));
  }

  protected annotated<T extends Finding>(finding: T, activation: Activation, { budget }: Host): T | Finding {
    if (this.#annotations.length === 0) return finding;
    const annotations: [string, string][] = [];
    for (const [key, value] of annotationValues(this.#annotations, activation, budget)) {
      if (value instanceof CelError) return erred(`the audit annotation ${key} failed: ${value.message}`);
      annotations.push([key, value]);
    }
    return { ...finding, annotations };
  }
}
