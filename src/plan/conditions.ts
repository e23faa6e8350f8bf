// The `matchConditions` that users give plugins. A built-in plugin's own only spare it calls, and change no verdict.
import { InputError, messageOf } from "../base/errors.ts";
import type { Rule } from "../sdk/plugin.ts";
import { isBuiltIn } from "./code.ts";
import type { PolicySpec } from "./spec.ts";

type Given = NonNullable<Rule["matchConditions"]>;

/** `undefined` if there are none, and CEL is then not even loaded. A fault is an `InputError`. */
export async function compileConditionsOf(policy: PolicySpec & { readonly rules: readonly Rule[] }) {
  const settings = isBuiltIn(policy) ? [policy.webhook] : policy.rules;
  if (!settings.some(({ matchConditions }) => matchConditions?.length)) return undefined;
  const { compileWebhookConditions } = await import("../policies/kubernetes/webhook-conditions.ts");
  const compile = (given: Given, at: number) => {
    try {
      return compileWebhookConditions(given);
    } catch (error) {
      const { before = "" } = error as { before?: string };
      const where = policy.webhook.matchConditions ? "webhook" : `rules[${at}]`;
      throw new InputError(
        `${policy.place}: plugin ${policy.name}: ${where}.${messageOf(error)} (at character ${before.length + 1})`,
      );
    }
  };
  return new Map(policy.rules.map(({ matchConditions: given }, at) => [given, given && compile(given, at)]));
}
