// The API server stores a configuration whole or not at all, so one webhook that it rejects would cost all the others.
import type { HookPlan } from "../admission/hooks.ts";
import type { Webhook, WebhookConfiguration } from "./configurations.ts";

export interface Salvaged {
  readonly body: WebhookConfiguration;
  readonly plugins: readonly string[];
  readonly consequence: string;
}

/** Gives up as little as it can of the first webhook that the rejection names. */
export function salvage(
  rejected: WebhookConfiguration,
  message: string,
  hooks: readonly HookPlan[],
): Salvaged | undefined {
  const [, at, field] = /\bwebhooks\[(\d+)\]\.(\w+)/.exec(message) ?? [];
  const { webhooks = [] } = rejected;
  const webhook = webhooks[Number(at)];
  const hook = hooks.find(({ id }) => webhook?.name.startsWith(id));
  // The address is the same in all of them.
  if (!webhook || !hook || field === "clientConfig") return undefined;
  const replaced = (consequence: string, ...by: Webhook[]) => ({
    body: { ...rejected, webhooks: webhooks.toSpliced(Number(at), 1, ...by) },
    plugins: hook.policies,
    consequence,
  });
  const { matchConditions: all = [] } = webhook;
  const kept = all.filter(({ name }) => !hook.settings.matchConditions?.some((it) => it.name === name));
  return field === "matchConditions" && kept.length < all.length
    ? replaced("it is registered without its matchConditions", { ...webhook, matchConditions: kept })
    : replaced("it is left out, and its policies judge nothing");
}
