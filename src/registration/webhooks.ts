import type { HookPlan } from "../admission/hooks.ts";
import type { Webhook } from "./configurations.ts";
import { partsOf, type Part } from "./exempting.ts";
import { lifelineConditions, lifelineTerms, type OwnObjects } from "./lifelines.ts";
import { normalizeRule } from "./rules.ts";
import { normalizeSelector } from "./selector-terms.ts";

export type Target = { url: string } | { service: { namespace: string; name: string; port: number } };

export interface WebhookOptions extends OwnObjects {
  target: Target;
  caBundle: string | undefined;
}

export const encodeBundle = (pem: string | undefined) =>
  pem === undefined ? undefined : Buffer.from(pem).toString("base64");

function clientConfig(path: string, { target, caBundle }: WebhookOptions): Webhook["clientConfig"] {
  return {
    ...("url" in target ? { url: target.url.replace(/\/+$/, "") + path } : { service: { ...target.service, path } }),
    caBundle: encodeBundle(caBundle),
  };
}

/** With every default spelled out, so that it equals what the API server stores. `undefined` clears a field. */
function buildWebhook(hook: HookPlan, part: Part, path: string, options: WebhookOptions): Webhook {
  const { phase, id, settings, rules, writes } = hook;
  const conditions = [...lifelineConditions(hook, options), ...part.conditions, ...(settings.matchConditions ?? [])];
  const terms = [
    ...(settings.namespaceSelector?.matchExpressions ?? []),
    ...part.terms,
    ...lifelineTerms(hook, options),
  ];
  return {
    name: `${id}${part.suffix}.${phase}.sluice.internal`,
    clientConfig: clientConfig(path, options),
    rules: rules.length > 0 ? rules.map(normalizeRule) : undefined,
    failurePolicy: part.isExempt ? "Ignore" : (settings.failurePolicy ?? "Fail"),
    timeoutSeconds: settings.timeoutSeconds ?? 10,
    matchPolicy: settings.matchPolicy ?? "Equivalent",
    namespaceSelector: normalizeSelector({ ...settings.namespaceSelector, matchExpressions: terms }),
    objectSelector: normalizeSelector(settings.objectSelector),
    matchConditions: conditions.length > 0 ? conditions : undefined,
    sideEffects: writes ? "NoneOnDryRun" : "None",
    admissionReviewVersions: ["v1", "v1beta1"],
    reinvocationPolicy: phase === "mutate" ? (settings.reinvocationPolicy ?? "IfNeeded") : undefined,
  };
}

export const buildWebhooks = (hook: HookPlan, path: string, options: WebhookOptions): Webhook[] =>
  partsOf(hook).map((part) => buildWebhook(hook, part, path, options));
