// The four objects that Kubermatic keeps in a user cluster for its operating-system-manager's webhook.
import { CONFIGURATION_NAME } from "../base/names.ts";
import type { Permission } from "../sdk/plugin.ts";
import type { Phase } from "../sdk/request.ts";
import { equalJson } from "../kube/json.ts";
import { groupOf, type KindRef, type StoredObject } from "../kube/objects.ts";
import {
  CONFIGURATION_KINDS,
  configurationPath,
  PHASES,
  type Webhook,
  type WebhookConfiguration,
  type WebhookRule,
} from "./configurations.ts";
import type { Desired, Kept } from "./keeper.ts";
import { bundleFor } from "./merge.ts";
import { encodeBundle } from "./webhooks.ts";

export interface KubermaticSettings {
  /** Where the webhook's Service lies, in the seed cluster. */
  readonly namespace: string;
}

const KUBERMATIC_CONFIGURATION_NAME = "operating-system-manager.kubermatic.io";

/** Of the Service, and of the user that the ClusterRole is bound to. */
const WEBHOOK_NAME = "operating-system-manager-webhook";
const ROLE_NAME = `kubermatic:${WEBHOOK_NAME}`;
const OSM_GROUP = "operatingsystemmanager.k8c.io";
const RBAC_GROUP = "rbac.authorization.k8s.io";

const ROLE: KindRef = { apiVersion: `${RBAC_GROUP}/v1`, kind: "ClusterRole", resource: "clusterroles" };
const BINDING: KindRef = { ...ROLE, kind: "ClusterRoleBinding", resource: "clusterrolebindings" };

const ROLE_RULES: readonly Permission[] = [
  { apiGroups: [OSM_GROUP], resources: ["operatingsystemprofiles"], verbs: ["get", "list", "watch"] },
  {
    apiGroups: ["coordination.k8s.io"],
    resources: ["leases"],
    resourceNames: ["operating-system-manager-leader-lock"],
    verbs: ["create", "update", "get", "list", "watch"],
  },
];

/** RBAC cannot name the object of a create. */
function toKeep({ apiVersion, resource }: KindRef, name: string, ...moreVerbs: string[]): Permission[] {
  const target = { apiGroups: [groupOf(apiVersion)], resources: [resource] };
  return [
    { ...target, resourceNames: [name], verbs: ["get", "update", ...moreVerbs] },
    { ...target, verbs: ["create"] },
  ];
}

/** For a ClusterRole. Holding the rules that it grants spares Sluice `escalate` and `bind`. */
export const KUBERMATIC_PERMISSIONS: readonly Permission[] = [
  ...Object.values(CONFIGURATION_KINDS).flatMap((kind) => toKeep(kind, KUBERMATIC_CONFIGURATION_NAME, "watch")),
  ...toKeep(ROLE, ROLE_NAME),
  ...toKeep(BINDING, ROLE_NAME, "delete"),
  ...ROLE_RULES,
];

export const kubermaticHost = ({ namespace }: KubermaticSettings) => `${WEBHOOK_NAME}.${namespace}.svc.cluster.local`;

/** Of every webhook configuration that may point at Sluice: its own, and with these settings Kubermatic's. */
export function configurationPaths(settings: KubermaticSettings | undefined): string[] {
  const names = settings ? [CONFIGURATION_NAME, KUBERMATIC_CONFIGURATION_NAME] : [CONFIGURATION_NAME];
  return names.flatMap((name) => PHASES.map((phase) => configurationPath(phase, name)));
}

type Call = (name: string, path: string, rule: Omit<WebhookRule, "operations">) => Webhook;

function mutatingWebhooks(call: Call, live: readonly Webhook[]): Webhook[] {
  const current = live.length === 1 ? live[0] : undefined;
  const wanted = call(`${KUBERMATIC_CONFIGURATION_NAME}-machinedeployments`, "/mutate-v1alpha1-machinedeployment", {
    apiGroups: ["cluster.k8s.io"],
    apiVersions: ["v1alpha1"],
    resources: ["machinedeployments"],
    scope: current?.rules?.[0]?.scope,
  });
  return [{ ...current, ...wanted }];
}

function validatingWebhooks(call: Call): Webhook[] {
  return ["operatingsystemprofile", "operatingsystemconfig"].map((kind) => ({
    ...call(`${kind}s.${OSM_GROUP}`, `/${kind}`, {
      apiGroups: [OSM_GROUP],
      apiVersions: ["*"],
      resources: [`${kind}s`],
      scope: "*",
    }),
    matchPolicy: "Exact",
    timeoutSeconds: 30,
    objectSelector: {},
  }));
}

function configuration(phase: Phase, settings: KubermaticSettings): Kept {
  function edit(live: WebhookConfiguration, { caBundle }: Desired): WebhookConfiguration {
    const call: Call = (name, path, rule) => ({
      name,
      clientConfig: {
        // The final dot keeps the resolver from trying its search domains.
        url: `https://${kubermaticHost(settings)}.${path}`,
        caBundle: encodeBundle(caBundle) ?? bundleFor(live, name),
      },
      rules: [{ ...rule, operations: ["CREATE", "UPDATE"] }],
      failurePolicy: "Fail",
      sideEffects: "None",
      namespaceSelector: {},
      admissionReviewVersions: ["v1", "v1beta1"],
    });
    const webhooks = phase === "mutate" ? mutatingWebhooks(call, live.webhooks ?? []) : validatingWebhooks(call);
    return { ...live, webhooks };
  }
  return { kind: CONFIGURATION_KINDS[phase], name: KUBERMATIC_CONFIGURATION_NAME, edit };
}

const roleRef = { apiGroup: RBAC_GROUP, kind: ROLE.kind, name: ROLE_NAME };
const subjects = [{ apiGroup: RBAC_GROUP, kind: "User", name: WEBHOOK_NAME }];

const role: Kept = { kind: ROLE, name: ROLE_NAME, edit: (live) => ({ ...live, rules: ROLE_RULES }) };

const binding: Kept = {
  kind: BINDING,
  name: ROLE_NAME,
  edit: (live) => ({ ...live, roleRef, subjects }),
  mustReplace: (live: StoredObject) => !equalJson(live.roleRef, roleRef),
};

/** Each list is kept in its order: only a role that exists can be bound. */
export function kubermaticObjects(settings: KubermaticSettings): Kept[][] {
  return [[configuration("mutate", settings)], [configuration("validate", settings)], [role, binding]];
}
