// The specs of Kubernetes' policies and bindings, which are the same in every published version.
import * as z from "zod";
import * as field from "../common/fields.ts";
import { optional } from "../common/fields.ts";

const paramRef = z
  .strictObject({
    name: optional(z.string()),
    namespace: optional(z.string()),
    selector: optional(field.selector),
    parameterNotFoundAction: optional(z.enum(["Allow", "Deny"])),
  })
  .refine(({ name, selector }) => Boolean(name) !== Boolean(selector), "expected either name or selector");

const policy = z.strictObject({
  paramKind: optional(
    z.strictObject({
      apiVersion: z.string().regex(/^([a-z\d.-]+\/)?[a-z\d-]+$/, "expected a version such as v1 or example.com/v1"),
      kind: z.string().regex(/^[A-Za-z][A-Za-z\d-]*$/, "expected a kind such as ConfigMap"),
    }),
  ),
  matchConstraints: field.matchConstraints,
  matchConditions: field.matchConditions,
  variables: field.variables,
  failurePolicy: field.failurePolicy,
});

export const binding = z.strictObject({
  policyName: z.string(),
  paramRef: optional(paramRef),
  matchResources: optional(field.matchResources),
});

export const validatingPolicy = policy
  .extend({ validations: field.validations, auditAnnotations: field.auditAnnotations })
  .refine((it) => it.validations.length + it.auditAnnotations.length > 0, "expected validations or auditAnnotations");

export const validatingBinding = binding.extend({
  validationActions: z
    .array(z.enum(["Deny", "Warn", "Audit"]))
    .min(1)
    .refine((it) => !(it.includes("Deny") && it.includes("Warn")), "Deny and Warn cannot be combined"),
});

export const mutatingPolicy = policy
  .extend({
    mutations: field.mutations.refine((it) => it.length > 0, "expected at least one"),
    reinvocationPolicy: optional(z.enum(["Never", "IfNeeded"])),
  })
  .refine((it) => !it.matchConstraints.resourceRules?.some(({ operations }) => operations.includes("DELETE")), {
    path: ["matchConstraints", "resourceRules"],
    message: "a DELETE cannot be mutated",
  });

export type PolicySpec = z.infer<typeof policy>;
export type BindingSpec = z.infer<typeof binding>;
export type ParamRef = z.infer<typeof paramRef>;
