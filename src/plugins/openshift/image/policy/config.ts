// ImagePolicyConfig, as OpenShift reads it. A `null` is an absent key.
import { z } from "zod";
import { selectorFaults } from "../../../../sdk/kube.ts";

const orElse = <T>(schema: z.ZodType<T>, fallback: NoInfer<T>) => schema.nullish().transform((it) => it ?? fallback);
const listOf = <T>(item: z.ZodType<T>) => orElse(z.array(item), []);
const flag = orElse(z.boolean(), false);
const text = orElse(z.string(), "");

const policy = z.enum(["RequiredRewrite", "Required", "AttemptRewrite", "Attempt", "DoNotAttempt"]);

const groupResource = z.strictObject({
  group: orElse(z.string().regex(/^[a-z0-9.-]*$/, "expected the name of an API group"), ""),
  resource: z.string().regex(/^(?:\*|[a-z0-9-]+)$/, "expected a plural in lower case, such as pods, or *"),
});

const valueCondition = z.strictObject({ key: z.string(), set: flag, value: text });

const selector = z
  .strictObject({
    matchLabels: z.record(z.string(), z.string()).nullish(),
    matchExpressions: listOf(z.strictObject({ key: z.string(), operator: z.string(), values: listOf(z.string()) })),
  })
  .superRefine((value, context) => {
    for (const { field, message } of selectorFaults(value, "")) context.addIssue(`${field.slice(1)} ${message}`);
  });

const executionRule = z.strictObject({
  name: text,
  reject: flag,
  onResources: listOf(groupResource).transform((it) => (it.length > 0 ? it : [{ group: "", resource: "pods" }])),
  ignoreNamespaceOverride: flag,
  invertMatch: flag,
  skipOnResolutionFailure: flag,
  matchIntegratedRegistry: flag,
  matchRegistries: listOf(z.string()),
  matchDockerImageLabels: listOf(valueCondition),
  matchImageLabels: listOf(selector),
  matchImageAnnotations: listOf(valueCondition),
});

const resolutionRule = z.strictObject({
  targetResource: groupResource,
  policy: policy.or(z.literal("")).nullish(),
  localNames: flag,
});

/** The conditions that only a resolved image can meet. */
export const IMAGE_CONDITIONS = ["matchDockerImageLabels", "matchImageLabels", "matchImageAnnotations"] as const;

export const configSchema = z
  .strictObject({
    apiVersion: z.literal("image.openshift.io/v1").optional(),
    kind: z.literal("ImagePolicyConfig").optional(),
    resolveImages: z.preprocess((it) => (it === "" ? undefined : it), orElse(policy, "Attempt")),
    resolutionRules: z.array(resolutionRule).nullish(),
    executionRules: listOf(executionRule),
    internalRegistryHostname: z
      .string()
      .regex(/^[\w.-]+(?::\d+)?$/, "expected a host, or host:port")
      .optional(),
  })
  .superRefine(({ resolveImages, executionRules }, context) => {
    executionRules.forEach((rule, at) => {
      const fault = (key: string, message: string) =>
        context.addIssue({ code: "custom", path: ["executionRules", at, key], message });
      if (executionRules.findIndex(({ name }) => name === rule.name) < at) fault("name", "an earlier rule has it too");
      for (const key of resolveImages === "DoNotAttempt" ? IMAGE_CONDITIONS : []) {
        if (rule[key].length > 0) fault(key, "no image can meet it while resolveImages is DoNotAttempt");
      }
    });
  });

export type Config = z.infer<typeof configSchema>;
export type ExecutionRule = z.infer<typeof executionRule>;
export type ResolutionRule = z.infer<typeof resolutionRule>;
export type GroupResource = z.infer<typeof groupResource>;
