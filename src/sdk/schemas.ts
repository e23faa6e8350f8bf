// Checks of what users declare. It is kept out of `index.ts`, so that a worker loads zod only for a plugin that needs it.
import * as z from "zod";
import { InputError } from "../base/errors.ts";
import { dnsLabelFault, labelKeyFault, labelValueFault } from "../kube/names.ts";
import { pluralOf } from "../kube/state-kinds.ts";
import type { Rule } from "./plugin.ts";
import { PHASES } from "./request.ts";
import { firstIssue } from "./issues.ts";

/** Text in which `faultOf` finds none. A fault is a phrase that follows the text. */
export const checkedText = (faultOf: (text: string) => string | undefined) =>
  z.string().superRefine((text, context) => {
    const fault = faultOf(text);
    if (fault) context.addIssue({ code: "custom", message: `${JSON.stringify(text)} ${fault}` });
  });

const labelKey = checkedText(labelKeyFault);
const labelValue = checkedText(labelValueFault);

const requirement = z
  .strictObject({
    key: labelKey,
    operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]),
    values: z.array(labelValue).optional(),
  })
  .refine(({ operator, values = [] }) => operator.endsWith("In") === values.length > 0, {
    path: ["values"],
    message: "In and NotIn need values, and the other operators take none",
  });

export const labelSelectorSchema = z.strictObject({
  matchLabels: z.record(labelKey, labelValue).optional(),
  matchExpressions: z.array(requirement).optional(),
});

const matchCondition = z.strictObject({
  name: checkedText((name) => (name.startsWith("sluice.internal/") ? "has Sluice's own prefix" : labelKeyFault(name))),
  expression: z.string().regex(/\S/, "expected an expression in CEL"),
});

export const hookSettingsSchema = z.strictObject({
  failurePolicy: z.enum(["Fail", "Ignore"]).optional(),
  timeoutSeconds: z.int().min(1).max(30).optional(),
  namespaceSelector: labelSelectorSchema.optional(),
  objectSelector: labelSelectorSchema.optional(),
  matchConditions: z
    .array(matchCondition)
    .max(56)
    .refine((all) => new Set(all.map(({ name }) => name)).size === all.length, "each needs a name of its own")
    .optional(),
  matchPolicy: z.enum(["Equivalent", "Exact"]).optional(),
  reinvocationPolicy: z.enum(["IfNeeded", "Never"]).optional(),
});

const names = z.array(z.string().min(1)).min(1);
const callable = z.custom((value) => typeof value === "function", "expected a function");
const kindRef = { apiVersion: z.string().min(1), kind: z.string().min(1), resource: z.string().min(1) };

function apiNameFault(name: string): string | undefined {
  if (name.includes("/")) return "is an apiVersion: put its group in apiGroups, and its version in apiVersions";
  return /^(?:\*|[-.a-z0-9]*)$/.test(name) ? undefined : 'must be a whole name in lower case, or "*" alone';
}

function resourceFault(name: string): string | undefined {
  if (/^(?:\*|[-.a-z0-9]+)(?:\/(?:\*|[-.\w]+))?$/.test(name)) return undefined;
  const hint = /^[A-Za-z]+$/.test(name) ? ` (did you mean "${pluralOf(name)}"?)` : "";
  return `must be a lower-case plural, such as pods or pods/exec, or "*" for a whole part${hint}`;
}

const rule = hookSettingsSchema.extend({
  apiGroups: z.array(checkedText(apiNameFault)).min(1),
  apiVersions: z.array(checkedText(apiNameFault).min(1)).min(1),
  resources: z.array(checkedText(resourceFault)).min(1),
  operations: z.array(z.enum(["CREATE", "UPDATE", "DELETE", "CONNECT", "*"])).min(1),
  scope: z.enum(["Cluster", "Namespaced", "*"]).optional(),
  phase: z.enum(PHASES).optional(),
  path: z
    .string()
    .regex(/^\/(?!(mutate|validate)(\/|$))[^?#\s]+$/, "expected a URL path outside /mutate and /validate")
    .optional(),
});

const namespaceNames = z.array(checkedText(dnsLabelFault)).min(1).max(64);

const read = z
  .strictObject({
    ...kindRef,
    fields: z.array(z.string().min(1)).optional(),
    indexes: z.record(z.string(), callable).optional(),
    namespaces: namespaceNames.optional(),
    selector: labelSelectorSchema.optional(),
    watch: z.boolean().optional(),
    verbs: z.array(z.enum(["get", "list"])).optional(),
  })
  .refine(({ watch, apiVersion, resource }) => watch === false || !`${apiVersion}${resource}`.includes("*"), {
    message: "a kind with * cannot be watched: set watch to false",
  });

const controller = z.object({
  reconcile: callable,
  for: z.string().optional(),
  keysFor: z.record(z.string(), callable).optional(),
  concurrency: z.int().min(1).max(64).optional(),
  intervalSeconds: z.number().positive().optional(),
  timeoutSeconds: z.number().positive().optional(),
});

const plugin = z
  .object(
    {
      rules: z.array(rule),
      reads: z.record(z.string(), read).optional(),
      writes: z
        .record(
          z.string(),
          z.strictObject({
            ...kindRef,
            verbs: z.array(z.enum(["create", "update", "patch", "apply", "delete"])).min(1),
            namespaces: namespaceNames.optional(),
          }),
        )
        .optional(),
      changes: z.array(z.string().min(1)).optional(),
      authorizes: z.boolean().optional(),
      permissions: z
        .array(
          z.strictObject({
            apiGroups: z.array(z.string()),
            resources: names,
            verbs: names,
            resourceNames: names.optional(),
          }),
        )
        .optional(),
      mutate: callable.optional(),
      validate: callable.optional(),
      narrowRules: callable.optional(),
      controller: controller.optional(),
    },
    "the default export must be a plugin, or a function that returns one",
  )
  .superRefine(({ rules, mutate, validate, reads = {}, controller: { for: keyed, keysFor } = {} }, context) => {
    const hooks = { mutate, validate };
    const fault = (message: string, ...path: PropertyKey[]) => context.addIssue({ code: "custom", message, path });
    if (rules.length > 0 && !mutate && !validate) fault("it has rules, but neither mutate nor validate");
    rules.forEach(({ phase, path }, at) => {
      if (phase && !hooks[phase]) fault(`the plugin has no ${phase}`, "rules", at, "phase");
      if (path && !phase && mutate && validate) fault("a rule with a path needs a phase", "rules", at, "phase");
    });
    const watched = Object.keys(reads).filter((alias) => reads[alias]?.watch !== false);
    const expectWatched = (alias: string, ...path: string[]) =>
      watched.includes(alias) ||
      fault(`expected a watched alias in reads (${watched.join(", ") || "there is none"})`, "controller", ...path);
    if (keyed !== undefined) expectWatched(keyed, "for");
    else if (keysFor) fault("it needs controller.for, the kind whose keys it gives", "controller", "keysFor");
    for (const alias of Object.keys(keysFor ?? {})) expectWatched(alias, "keysFor", alias);
  });

export function checkPlugin(candidate: unknown): void {
  const { error } = plugin.safeParse(candidate);
  if (error) throw new InputError(firstIssue(error).text);
}

/** For what `narrowRules` returns. */
export function checkRules(candidate: unknown): Rule[] {
  const { data, error } = z.array(rule).safeParse(candidate);
  if (error) throw new InputError(firstIssue(error, ["rules"]).text);
  return data;
}
