import { z } from "zod";
import type { LabelSelector } from "../kube/selectors.ts";
import type { Webhook, WebhookConfiguration } from "./configurations.ts";
import { mergeSelector } from "./selector-terms.ts";

/** The namespaceSelector that Sluice wanted for each webhook, which tells its own terms from a provider's. */
const APPLIED_SELECTORS = "sluice.internal/applied-namespace-selectors";

const appliedSchema = z.record(
  z.string(),
  z.object({
    matchLabels: z.record(z.string(), z.string()).optional(),
    matchExpressions: z
      .array(z.object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
      .optional(),
  }),
);

function appliedSelectors({ metadata }: WebhookConfiguration): Record<string, LabelSelector> {
  try {
    return appliedSchema.parse(JSON.parse(metadata.annotations?.[APPLIED_SELECTORS] ?? "{}"));
  } catch {
    // With the record damaged, every term counts as somebody else's.
    return {};
  }
}

/** The bundle that an injector gave this webhook. It gives every webhook the same, so a new one need not wait for it. */
export function bundleFor({ webhooks = [] }: WebhookConfiguration, name: string): string | undefined {
  const injected = webhooks.filter(({ clientConfig }) => clientConfig.caBundle);
  return (injected.find((webhook) => webhook.name === name) ?? injected[0])?.clientConfig.caBundle;
}

/** `live` with the webhooks that stay as they are and then exactly the wanted ones, keeping what others own. */
export function withWebhooks(
  live: WebhookConfiguration,
  wanted: readonly Webhook[],
  stays: (webhook: Webhook) => boolean = () => false,
): WebhookConfiguration {
  const applied = appliedSelectors(live);
  const staying = live.webhooks?.filter(stays) ?? [];
  const merged = wanted.map((webhook): Webhook => {
    const { name, clientConfig, namespaceSelector } = webhook;
    const current = live.webhooks?.find((other) => other.name === name);
    const caBundle = clientConfig.caBundle ?? bundleFor(live, name);
    return {
      ...current,
      ...webhook,
      clientConfig: { ...clientConfig, caBundle },
      namespaceSelector: mergeSelector(current?.namespaceSelector ?? {}, applied[name] ?? {}, namespaceSelector),
    };
  });
  const webhooks = [...staying, ...merged];
  const selectors = [
    ...staying.map(({ name }) => [name, applied[name]]),
    ...wanted.map(({ name, namespaceSelector }) => [name, namespaceSelector]),
  ];
  const record = JSON.stringify(Object.fromEntries(selectors));
  return {
    ...live,
    metadata: { ...live.metadata, annotations: { ...live.metadata.annotations, [APPLIED_SELECTORS]: record } },
    webhooks: webhooks.length > 0 ? webhooks : undefined,
  };
}
