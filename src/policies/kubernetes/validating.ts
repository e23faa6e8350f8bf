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
  const [denies, warns, audits] = (["Deny", "Warn", "Audit"] as const).map((it) => validationActions.includes(it));
  const names = { policy: policyName, binding: documents[BINDING]?.metadata.name, validationActions };
  const abouts: object[] = [];

  function act(context: Context, failures: readonly Failure[]): void {
    let last: string | undefined;
    for (const failure of failures) {
      if (failure.isError && binding.forgives) continue;
      if (audits)
        context.auditFailure(failure.message, (abouts[failure.index] ??= { expressionIndex: failure.index, ...names }));
      const message = binding.signed(failure.message);
      if (denies && last === undefined) context.deny(message, { code: failure.code });
      if (!denies && message !== last) context.flag(message);
      if (warns) context.warn(message);
      last = message;
    }
    if (last === undefined) ignore(context, failures[0]?.message ?? "");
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
      if (failed) failures = failures ? [...failures, ...failed] : failed;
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
    validate: binding.guard((_request, context) => settle(() => judge(context)), isHarmless),
    ...binding.declare({ failurePolicy: isHarmless ? "Ignore" : "Fail" }),
  };
}
