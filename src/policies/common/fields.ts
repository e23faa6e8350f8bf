// The fields that the kinds of policy share. A key with nothing after it means the same as no key.
import * as z from "zod";
import { labelKeyFault } from "../../kube/names.ts";
import { selectorFaults } from "../../kube/selector-faults.ts";
import { firstIssue } from "../../sdk/issues.ts";
import { PolicyFault } from "./errors.ts";

export const optional = <T extends z.ZodType>(schema: T) =>
  schema
    .nullish()
    .transform((it) => it ?? undefined)
    .optional();

export const listOf = <T extends z.ZodType>(item: T) => z.preprocess((it) => it ?? [], z.array(item));

const hasDistinct =
  <Key extends string>(key: Key) =>
  (items: readonly Record<Key, string>[]) =>
    new Set(items.map((it) => it[key])).size === items.length;

export const selector = z
  .strictObject({
    matchLabels: optional(z.record(z.string(), z.string())),
    matchExpressions: optional(
      z.array(z.strictObject({ key: z.string(), operator: z.string(), values: optional(z.array(z.string())) })),
    ),
  })
  .superRefine((it, context) => {
    for (const { field, message } of selectorFaults(it, "")) context.addIssue(`${field.slice(1)} ${message}`);
  });

const resourceRule = z.strictObject({
  apiGroups: z.array(z.string()).min(1),
  apiVersions: z.array(z.string().min(1)).min(1),
  resources: z
    .array(z.string().regex(/^[^A-Z/]+(\/[^/]+)?$/, "expected a lower-case plural, such as pods or pods/exec"))
    .min(1),
  operations: z.array(z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])).min(1),
  scope: optional(z.enum(["Cluster", "Namespaced", "*"])),
  resourceNames: optional(z.array(z.string())),
});

export const matchResources = z.strictObject({
  resourceRules: optional(z.array(resourceRule)),
  excludeResourceRules: optional(z.array(resourceRule)),
  namespaceSelector: optional(selector),
  objectSelector: optional(selector),
  matchPolicy: optional(z.enum(["Equivalent", "Exact"])),
});

export const matchConstraints = matchResources.refine((it) => it.resourceRules?.length, {
  path: ["resourceRules"],
  message: "expected at least one rule",
});

const expression = z.string().regex(/\S/, "expected an expression");
const qualifiedName = z.string().refine((it) => !labelKeyFault(it), "expected a name such as my-name");

export const failurePolicy = optional(z.enum(["Fail", "Ignore"]));

export const matchConditions = listOf(z.strictObject({ name: z.string().min(1), expression }))
  .refine((it) => it.length <= 64, "expected at most 64")
  .refine(hasDistinct("name"), "two have the same name");

export const variables = listOf(
  z.strictObject({ name: z.string().regex(/^[A-Za-z_]\w*$/, "expected letters, digits and _"), expression }),
).refine(hasDistinct("name"), "two have the same name");

export const validations = listOf(
  z.strictObject({
    expression,
    message: optional(z.string()),
    messageExpression: optional(z.string()),
    reason: optional(z.enum(["Invalid", "Forbidden", "RequestEntityTooLarge", "Unauthorized"])),
  }),
);

export const auditAnnotations = listOf(z.strictObject({ key: qualifiedName, valueExpression: expression })).refine(
  hasDistinct("key"),
  "two have the same key",
);

export const mutations = listOf(
  z.discriminatedUnion("patchType", [
    z.strictObject({ patchType: z.literal("ApplyConfiguration"), applyConfiguration: z.strictObject({ expression }) }),
    z.strictObject({ patchType: z.literal("JSONPatch"), jsonPatch: z.strictObject({ expression }) }),
  ]),
);

export type MatchResources = z.infer<typeof matchResources>;
export type ResourceRule = z.infer<typeof resourceRule>;
export type Named = z.infer<typeof variables>[number];
export type ValidationSpec = z.infer<typeof validations>[number];
export type AnnotationSpec = z.infer<typeof auditAnnotations>[number];
export type MutationSpec = z.infer<typeof mutations>[number];

/** Throws a `PolicyFault`. */
export function readSpec<T>(schema: z.ZodType<T>, documents: readonly Record<string, unknown>[], document: number): T {
  const { data, error } = schema.safeParse(documents[document]?.spec);
  if (!error) return data;
  const { path, text } = firstIssue(error, ["spec"]);
  throw new PolicyFault(text, { document, path });
}
