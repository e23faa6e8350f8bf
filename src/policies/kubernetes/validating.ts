// A ValidatingAdmissionPolicy with one of its bindings, as a plugin.
import { CelError, Pending } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { annotate } from "../common/audit-annotations.ts";
import { readSpec } from "../common/fields.ts";
import { sharedResults } from "../common/review.ts";
import {
  annotationValues,
  compileAnnotations,
  compileValidations,
  errorFailure,
  failuresOf,
  type Annotation,
  type Failure,
  type Validation,
} from "../common/validations.ts";
import { Binding, BINDING, ignore, inPolicy, POLICY } from "./binding.ts";
import { validatingBinding, validatingPolicy } from "./specs.ts";

const INVALID = 422;

/** A class, so that a library's policies share one `validate`: closures for each do not fit the processor's cache. */
class Validator extends Binding implements Plugin {
  readonly #validations: readonly Validation[];
  readonly #annotations: readonly Annotation[] | undefined;
  readonly #does: Readonly<Record<"denies" | "warns" | "audits", boolean>>;
  readonly #names: { policy: string; binding: string | undefined; validationActions: readonly string[] };
  readonly #abouts: object[] = [];
  /** A binding that only warns or audits must not block writes while Sluice is down. */
  readonly #isHarmless: boolean;
  readonly rules: Plugin["rules"];
  readonly reads: Plugin["reads"];
  readonly authorizes: Plugin["authorizes"];

  constructor(documents: readonly StoredObject[]) {
    const spec = readSpec(validatingBinding, documents, BINDING);
    const policy = readSpec(validatingPolicy, documents, POLICY);
    super(documents, spec, policy);
    const { expressions } = this;
    const environments = { validations: this.environment("checks"), messages: this.environment("texts") };
    this.#validations = compileValidations(expressions, environments, policy.validations, inPolicy("validations"));
    if (policy.auditAnnotations.length > 0) {
      const at = inPolicy("auditAnnotations");
      this.#annotations = compileAnnotations(expressions, environments.messages, policy.auditAnnotations, at);
    }
    const { policyName, validationActions: actions } = spec;
    this.#does = {
      denies: actions.includes("Deny"),
      warns: actions.includes("Warn"),
      audits: actions.includes("Audit"),
    };
    this.#names = { policy: policyName, binding: documents[BINDING]?.metadata.name, validationActions: actions };
    this.#isHarmless = this.forgives || !this.#does.denies;
    const declared = this.declare({ failurePolicy: this.#isHarmless ? "Ignore" : "Fail" });
    [this.rules, this.reads, this.authorizes] = [declared.rules, declared.reads, declared.authorizes];
  }

  validate(request: AdmissionRequest, context: Context): void | Promise<void> {
    try {
      if (this.takes(request, context)) this.#judge(context);
    } catch (thrown) {
      if (!(thrown instanceof Pending)) return this.fault(context, thrown, this.#isHarmless);
      return thrown.ready.then(
        () => this.validate(request, context),
        (error: unknown) => this.fault(context, error, this.#isHarmless),
      );
    }
  }

  /** Nothing is told to the context until no expression can have to wait. */
  #judge(context: Context): void {
    const shared = sharedResults(context);
    const found = this.paramsFor(shared.review);
    if (typeof found === "string") return this.fail(context, found, INVALID);
    let failures: Failure[] | undefined;
    let values: ReturnType<typeof annotationValues> | undefined;
    let skipped: string | undefined = "it has no parameters here";
    for (const params of found) {
      const results = shared.with(params);
      const { activation } = results;
      const unmet = this.unmet(results);
      skipped &&= unmet?.isError ? undefined : unmet?.why;
      const failed = unmet ? unmet.isError && [errorFailure(unmet.why)] : failuresOf(this.#validations, activation);
      if (failed) failures = failures ? [...failures, ...failed] : failed;
      if (!unmet && this.#annotations) (values ??= []).push(...annotationValues(this.#annotations, activation));
    }
    if (skipped) return context.skip(skipped);
    if (failures) this.#act(context, failures);
    if (!values) return;
    for (const [key, value] of values) {
      if (value instanceof CelError)
        this.fail(context, `the audit annotation ${key} failed: ${value.message}`, INVALID);
      else annotate(context, this.#names.policy, key, value);
    }
  }

  #act(context: Context, failures: readonly Failure[]): void {
    const { denies, warns, audits } = this.#does;
    let last: string | undefined;
    for (const { isError, index, code, message: text } of failures) {
      if (isError && this.forgives) continue;
      if (audits) context.auditFailure(text, (this.#abouts[index] ??= { expressionIndex: index, ...this.#names }));
      const message = this.signed(text);
      if (denies && last === undefined) context.deny(message, { code });
      if (!denies && message !== last) context.flag(message);
      if (warns) context.warn(message);
      last = message;
    }
    if (last === undefined) ignore(context, failures[0]?.message ?? "");
  }
}

export default (documents: readonly StoredObject[]): Plugin => new Validator(documents);
