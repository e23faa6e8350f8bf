import type { HookPlan } from "../admission/hooks.ts";
import { CONFIGURATION_NAME } from "../base/names.ts";
import type { HookSettings, Permission } from "../sdk/plugin.ts";
import type { Phase } from "../sdk/request.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import { resourcePath } from "../cluster/paths.ts";
import type { KindRef, StoredObject } from "../kube/objects.ts";
import type { LabelSelector } from "../kube/selectors.ts";

export type WebhookRule = HookPlan["rules"][number];

export interface Webhook extends HookSettings {
  readonly name: string;
  readonly clientConfig: {
    readonly url?: string;
    readonly service?: { namespace: string; name: string; port: number; path: string };
    /** PEM, in base64. */
    readonly caBundle?: string;
  };
  readonly rules?: readonly WebhookRule[];
  readonly namespaceSelector: LabelSelector;
  readonly sideEffects: "None" | "NoneOnDryRun";
  readonly admissionReviewVersions: readonly string[];
}

export interface WebhookConfiguration extends StoredObject {
  webhooks?: Webhook[];
}

export const PHASES = ["mutate", "validate"] as const;

const GROUP = "admissionregistration.k8s.io";

export const CONFIGURATION_KINDS: Record<Phase, KindRef> = {
  mutate: {
    apiVersion: `${GROUP}/v1`,
    kind: "MutatingWebhookConfiguration",
    resource: "mutatingwebhookconfigurations",
  },
  validate: {
    apiVersion: `${GROUP}/v1`,
    kind: "ValidatingWebhookConfiguration",
    resource: "validatingwebhookconfigurations",
  },
};

export function configurationPath(phase: Phase, name = CONFIGURATION_NAME): string {
  return resourcePath(CONFIGURATION_KINDS[phase], { name });
}

const READ_TIMEOUT_MS = 3000;

/** Those of Sluice's own two that exist. */
export async function readConfigurations(client: ApiClient): Promise<WebhookConfiguration[]> {
  const read = (phase: Phase) =>
    ifPresent(client.call<WebhookConfiguration>("GET", configurationPath(phase), { timeoutMs: READ_TIMEOUT_MS }));
  return (await Promise.all(PHASES.map(read))).filter((it) => it !== undefined);
}

const configurations = { apiGroups: [GROUP], resources: PHASES.map((phase) => CONFIGURATION_KINDS[phase].resource) };
const onOurs = (...verbs: string[]): Permission => ({ ...configurations, verbs, resourceNames: [CONFIGURATION_NAME] });

/** For a ClusterRole. RBAC cannot name the object of a create. */
export const REGISTRAR_PERMISSIONS: readonly Permission[] = [
  onOurs("get", "update", "watch"),
  { ...configurations, verbs: ["create"] },
];

/** For a ClusterRole: what `registrationTrusts` needs. The registrar's include it. */
export const TRUST_PERMISSIONS: readonly Permission[] = [onOurs("get")];

/** For a ClusterRole: what `removeRegistration` needs, beside the Lease's. */
export const REMOVAL_PERMISSIONS: readonly Permission[] = [onOurs("delete")];
