// A ValidatingPolicy or a NamespacedValidatingPolicy.
import { Activation, CelError } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { readSpec } from "../common/fields.ts";
import { compileValidations, type Validation } from "../common/validations.ts";
import type { PolicySettings } from "../family.ts";
import { Bindings, OWN_BINDINGS } from "./bindings.ts";
import { erred, PASSED, skipped, type Finding } from "./finding.ts";
import { BAD_REQUEST, hookOf } from "./hook.ts";
import type { Host, Surroundings } from "./host.ts";
import { inSpec, Policy } from "./policy.ts";
import { validatingSpec, type ValidatingSpec } from "./specs.ts";

const MAX_MESSAGE = 5120;

/** They keep the results of the expressions that a review's policies have in common. */
export const keepers = () => ({ whole: new Activation({}), template: new Activation({}) });

export class ValidatingPolicy extends Policy<ValidatingSpec> {
  /** It judges any document, and no request. */
  readonly isForJson: boolean;
  readonly #validations: readonly Validation[];

  constructor(documents: readonly StoredObject[], settings: PolicySettings) {
    const spec = readSpec(validatingSpec, documents, 0);
    const isForJson = spec.evaluation?.mode === "JSON";
    const used = isForJson ? { ...spec, matchConstraints: {} } : spec;
    super(documents, settings, used, "validating", spec.autogen?.podControllers?.controllers);
    const environments = { validations: this.environment, messages: this.environment };
    this.#validations = compileValidations(this.expressions, environments, spec.validations, inSpec("validations"));
    this.isForJson = isForJson;
  }

  validate(request: AdmissionRequest, surroundings: Surroundings, kept = keepers()): Finding | Promise<Finding> {
    const isWorkload = this.isWorkload(request);
    return this.evaluate(request, surroundings, (host) => {
      const bindings = this.bind(new Bindings(host, request), isWorkload);
      if (!(bindings instanceof Bindings)) return bindings;
      const activation = (isWorkload ? kept.template : kept.whole).fork(bindings, OWN_BINDINGS);
      const unmet = this.unmet(activation, host);
      if (unmet?.result === "error" && this.spec.failurePolicy === "Ignore")
        return skipped(`an error is ignored: ${unmet.message}`);
      return unmet ?? this.#firstFailure(activation, host) ?? this.annotated(PASSED, activation, host);
    });
  }

  #firstFailure(activation: Activation, host: Host): Finding | undefined {
    for (const [index, { program, failure, messageProgram }] of this.#validations.entries()) {
      const value = program.evaluateShared(activation, host.budget);
      if (value === true) continue;
      if (value !== false)
        return erred(`validations[${index}] failed: ${value instanceof CelError ? value.message : "it gives no bool"}`);
      const computed = messageProgram?.evaluate(activation, host.budget);
      const text = (typeof computed === "string" && computed.trim().slice(0, MAX_MESSAGE)) || failure.message;
      return this.annotated({ result: "fail", message: text }, activation, host);
    }
    return undefined;
  }
}

export default function validating(documents: readonly StoredObject[], settings: PolicySettings): Plugin {
  const policy = new ValidatingPolicy(documents, settings);
  const { validationActions, failurePolicy, evaluation } = policy.spec;
  // With admission off it is there for the reports, which read what it flags.
  const isAdmitting = evaluation?.admission?.enabled ?? true;
  const denies = isAdmitting && (validationActions.length === 0 || validationActions.includes("Deny"));
  const warns = isAdmitting && validationActions.includes("Warn");

  function act({ result, message }: Finding, _request: AdmissionRequest, context: Context): void {
    if (result === "pass") return;
    if (denies) return context.deny(message, { code: BAD_REQUEST });
    context.flag(message);
    if (warns) context.warn(message);
  }

  return {
    // One that only warns or audits must not block writes while Sluice is down.
    ...policy.declare({ failurePolicy: denies ? (failurePolicy ?? "Fail") : "Ignore" }),
    validate: hookOf(policy, (request, context) => policy.validate(request, context, context.once(keepers)), act),
  };
}
