// A ValidatingAdmissionPolicy with one of its bindings, as a plugin.
import { CelError } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Context } from "../../sdk/context.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import { annotate } from "../common/audit-annotations.ts";
import { readSpec } from "../common/fields.ts";
import { sharedResults } from "../common/review.ts";
import {
  annotationValues,
  compileAnnotations,
  compileValidations,
  errorFailure,
  failuresOf,
  type Failure,
} from "../common/validations.ts";
import { settle } from "../common/waiting.ts";
import { Binding, BINDING, ignore, inPolicy, POLICY } from "./binding.ts";
import { validatingBinding, validatingPolicy } from "./specs.ts";

const INVALID = 422;
const MAX_AUDITED = 50;

const auditedFailures = (): object[] => [];

export default function validating(documents: readonly StoredObject[]): Plugin {
  const spec = readSpec(validatingBinding, documents, BINDING);
  const policy = readSpec(validatingPolicy, documents, POLICY);
  const binding = new Binding(documents, spec, policy);
  const { expressions } = binding;
  const environments = { validations: binding.environment("checks"), messages: binding.environment("texts") };
  const validations = compileValidations(expressions, environments, policy.validations, inPolicy("validations"));
  const annotations = compileAnnotations(
    expressions,
    environments.messages,
    policy.auditAnnotations,
    inPolicy("auditAnnotations"),
  );
  const { policyName, validationActions } = spec;
  const denies = validationActions.includes("Deny");
  const names = { policy: policyName, binding: documents[BINDING]?.metadata.name };

  function audit(context: Context, failures: readonly Failure[]): void {
    const all = context.once(auditedFailures);
    for (const { message, index } of failures.slice(0, MAX_AUDITED - all.length))
      all.push({ message, ...names, expressionIndex: index, validationActions });
    context.audit("validation_failure", JSON.stringify(all));
  }

  function act(context: Context, found: readonly Failure[]): void {
    const failures = binding.forgives ? found.filter(({ isError }) => !isError) : found;
    const [first] = failures;
    if (!first) return ignore(context, found[0]?.message ?? "");
    if (validationActions.includes("Audit")) audit(context, failures);
    if (denies) return context.deny(binding.signed(first.message), { code: first.code });
    for (const message of new Set(failures.map((it) => binding.signed(it.message)))) {
      context.flag(message);
      if (validationActions.includes("Warn")) context.warn(message);
    }
  }

  /** Nothing is told to the context until no expression can have to wait. */
  function judge(context: Context): void {
    const shared = sharedResults(context);
    const found = binding.paramsFor(shared.review);
    if (typeof found === "string") return binding.fail(context, found, INVALID);
    let failures: Failure[] | undefined;
    let values: ReturnType<typeof annotationValues> | undefined;
    let skipped: string | undefined = "it has no parameters here";
    for (const params of found) {
      const results = shared.with(params);
      const unmet = binding.unmet(results);
      skipped &&= unmet?.isError ? undefined : unmet?.why;
      const failed = unmet ? unmet.isError && [errorFailure(unmet.why)] : failuresOf(validations, results.activation);
      if (failed) (failures ??= []).push(...failed);
      if (!unmet && annotations.length > 0) (values ??= []).push(...annotationValues(annotations, results.activation));
    }
    if (skipped) return context.skip(skipped);
    if (failures) act(context, failures);
    if (!values) return;
    for (const [key, value] of values) {
      if (value instanceof CelError)
        binding.fail(context, `the audit annotation ${key} failed: ${value.message}`, INVALID);
      else annotate(context, policyName, key, value);
    }
  }

  // A binding that only warns or audits must not block writes while Sluice is down.
  const isHarmless = binding.forgives || !denies;
  return {
    ...binding.declare({ failurePolicy: isHarmless ? "Ignore" : "Fail" }),
    validate: binding.guard((_request, context) => settle(() => judge(context)), isHarmless),
  };
}
