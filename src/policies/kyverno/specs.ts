// The specs of Kyverno's kinds, which are the same in every served version.
import * as z from "zod";
import * as field from "../common/fields.ts";
import { listOf, optional } from "../common/fields.ts";

const flag = optional(z.boolean());
const toggle = optional(z.strictObject({ enabled: flag }));
const texts = listOf(z.string());
const podControllers = optional(z.strictObject({ controllers: optional(z.array(z.string())) }));
const scans = {
  admission: toggle,
  background: toggle,
  mode: optional(z.enum(["Kubernetes", "JSON"], "Sluice has the modes Kubernetes and JSON")),
};

const policy = z.strictObject({
  matchConstraints: field.matchConstraints,
  matchConditions: field.matchConditions,
  variables: field.variables,
  auditAnnotations: field.auditAnnotations,
  webhookConfiguration: optional(z.strictObject({ timeoutSeconds: optional(z.int().min(1).max(30)) })),
});

export const validatingSpec = policy
  .extend({
    matchConstraints: optional(field.matchResources),
    // Kyverno takes any `reason`, and uses none.
    validations: listOf(
      z.strictObject({
        expression: z.string(),
        message: optional(z.string()),
        messageExpression: optional(z.string()),
        reason: optional(z.string()).transform(() => undefined),
      }),
    ),
    validationActions: listOf(z.enum(["Deny", "Warn", "Audit"])),
    failurePolicy: field.failurePolicy,
    autogen: optional(z.strictObject({ podControllers, validatingAdmissionPolicy: toggle })),
    evaluation: optional(z.strictObject(scans)),
  })
  .refine((it) => it.evaluation?.mode === "JSON" || it.matchConstraints?.resourceRules?.length, {
    path: ["matchConstraints"],
    message: "expected at least one of resourceRules",
  });

/** A stored object has no operation, so a rule for targets need name none. */
const withAnyOperation = (rules: unknown) =>
  Array.isArray(rules) ? rules.map((rule: object) => ({ ...rule, operations: ["*"] })) : rules;

const targetRules = z.preprocess(withAnyOperation, field.matchResources.shape.resourceRules).optional();

export const mutatingSpec = policy.extend({
  mutations: field.mutations,
  failurePolicy: field.failurePolicy,
  reinvocationPolicy: optional(z.enum(["Never", "IfNeeded"])),
  targetMatchConditions: field.matchConditions,
  targetMatchConstraints: optional(
    field.matchResources.extend({
      resourceRules: targetRules,
      excludeResourceRules: targetRules,
      expression: optional(z.string()),
    }),
  ),
  autogen: optional(z.strictObject({ podControllers, mutatingAdmissionPolicy: toggle })),
  evaluation: optional(
    z.strictObject({ ...scans, mutateExisting: toggle, skipBackgroundRequests: flag, useServerSideApply: flag }),
  ),
});

const generation = z
  .strictObject({
    expression: optional(z.string()),
    template: optional(z.strictObject({ value: z.string(), interpolate: optional(z.enum(["none", "cel"])) })),
  })
  .refine((it) => Boolean(it.expression) !== Boolean(it.template), "expected either expression or template");

export const generatingSpec = policy.extend({
  generate: z.array(generation).min(1),
  useServerSideApply: flag,
  evaluation: optional(
    z.strictObject({
      admission: toggle,
      generateExisting: toggle,
      orphanDownstreamOnPolicyDelete: toggle,
      synchronize: toggle,
      skipBackgroundRequests: flag,
    }),
  ),
});

export const exceptionSpec = z.strictObject({
  policyRefs: z.array(z.strictObject({ kind: z.string(), name: z.string() })).min(1),
  matchConditions: field.matchConditions,
  images: texts,
  allowedValues: texts,
  expiresAt: optional(z.iso.datetime({ offset: true })),
  reportResult: optional(z.enum(["skip", "pass"])),
  evaluationMode: optional(z.string()),
  properties: optional(z.record(z.string(), z.unknown())),
});

export type PolicySpec = Omit<z.infer<typeof policy>, "matchConstraints"> & {
  readonly matchConstraints?: field.MatchResources;
};
export type ValidatingSpec = z.infer<typeof validatingSpec>;
export type MutatingSpec = z.infer<typeof mutatingSpec>;
export type GeneratingSpec = z.infer<typeof generatingSpec>;
export type ExceptionSpec = z.infer<typeof exceptionSpec>;
