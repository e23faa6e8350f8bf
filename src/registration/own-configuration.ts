// What the configurations named `sluice` should hold.
import type { HookPlan } from "../admission/hooks.ts";
import { CONFIGURATION_NAME } from "../base/names.ts";
import type { Phase } from "../sdk/request.ts";
import { CONFIGURATION_KINDS, type Webhook, type WebhookConfiguration } from "./configurations.ts";
import type { Desired, Kept } from "./keeper.ts";
import { LAYOUT_ANNOTATION, layoutIn } from "./layout.ts";
import type { OwnObjects } from "./lifelines.ts";
import { withWebhooks } from "./merge.ts";
import { pathOf, registeredPath, secretIn } from "./paths.ts";
import { salvage } from "./salvage.ts";
import { buildWebhooks, encodeBundle, type Target } from "./webhooks.ts";

/** An API server may still call with it for a moment. */
export const PREVIOUS_SECRET_ANNOTATION = "sluice.internal/previous-secret";

const annotated = (it: WebhookConfiguration, key: string, value: string): WebhookConfiguration => ({
  ...it,
  metadata: { ...it.metadata, annotations: { ...it.metadata.annotations, [key]: value } },
});

/** The same webhooks, with only what must stay fresh renewed. */
function renewed(live: WebhookConfiguration, { caBundle, secret }: Desired): WebhookConfiguration {
  const old = secretIn(live);
  const swap = (path: string) => (old ? path.replace(old, secret) : path);
  const webhooks = live.webhooks?.map(({ clientConfig: { url, service, ...rest }, ...webhook }): Webhook => {
    const address = { url: url && swap(url), service: service && { ...service, path: swap(service.path) } };
    return { ...webhook, clientConfig: { ...address, caBundle: encodeBundle(caBundle) ?? rest.caBundle } };
  });
  return { ...live, webhooks };
}

export function ownConfiguration(phase: Phase, target: Target, own: OwnObjects): Kept {
  const webhooksOf = (hooks: readonly HookPlan[], { layout, caBundle, secret }: Desired) =>
    hooks
      .filter((hook) => hook.phase === phase)
      .flatMap((hook) => buildWebhooks(hook, registeredPath(hook, layout, secret), { ...own, target, caBundle }));
  function planned(live: WebhookConfiguration, desired: Desired): WebhookConfiguration {
    const next = withWebhooks(live, webhooksOf(desired.hooks, desired));
    return annotated(next, LAYOUT_ANNOTATION, JSON.stringify(desired.layout));
  }
  /** A roll-out that is stuck must not hold up policy objects, which the replicas of both layouts treat alike. */
  function meanwhile(live: WebhookConfiguration, desired: Desired): WebhookConfiguration {
    const kept = renewed(live, desired);
    if (!desired.layout.objects || desired.layout.objects !== layoutIn(live)?.objects) return kept;
    const ofObjects = desired.hooks.filter(({ objects }) => objects);
    return withWebhooks(kept, webhooksOf(ofObjects, desired), (webhook) => !pathOf(webhook)?.stamp);
  }
  function edit(live: WebhookConfiguration, desired: Desired): WebhookConfiguration {
    const { digest = desired.layout.digest } = layoutIn(live) ?? {};
    const next = (desired.isShared || digest === desired.layout.digest ? planned : meanwhile)(live, desired);
    const previous = secretIn(live);
    return previous && previous !== desired.secret ? annotated(next, PREVIOUS_SECRET_ANNOTATION, previous) : next;
  }
  return {
    kind: CONFIGURATION_KINDS[phase],
    name: CONFIGURATION_NAME,
    edit,
    salvage: (rejected, message, { hooks }) =>
      salvage(
        rejected,
        message,
        hooks.filter((hook) => hook.phase === phase),
      ),
  };
}
