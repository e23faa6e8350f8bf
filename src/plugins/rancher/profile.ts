import type { BuiltIn, Decorator, Profile } from "../../sdk/decorator.ts";
import { wrapHooks } from "../../sdk/index.ts";
import { MASTERS_GROUP, serviceAccountUsername } from "../../sdk/kube.ts";
import { clusterPlugins, downstreamClusterPlugins } from "./cluster-plugins.ts";
import { PASSWORDS_NAMESPACE } from "./rules.ts";

const BYPASS_USERNAME = serviceAccountUsername("cattle-system", "rancher-webhook-sudo");

/** Rancher impersonates this identity to do what the rules forbid, such as installing its built-in roles. */
const allowBypass: Decorator = (plugin) =>
  wrapHooks(plugin, (hook) => (request, context) => {
    const { username, groups } = request.userInfo;
    const isBypass = username === BYPASS_USERNAME && groups?.includes(MASTERS_GROUP);
    const writesPassword = request.namespace === PASSWORDS_NAMESPACE && request.object?.kind === "Secret";
    return isBypass && !writesPassword ? context.skip("its profile spares this user") : hook(request, context);
  });

const onEveryCluster: readonly BuiltIn[] = [
  { name: "rancher/namespaces", load: () => import("./namespaces/plugin.ts") },
  { name: "rancher/fleetworkspaces", load: () => import("./fleetworkspaces/plugin.ts") },
];

const ownerLabels = (["roles", "rolebindings", "clusterroles", "clusterrolebindings"] as const).map(
  (resource): BuiltIn => ({
    name: `rancher/${resource}`,
    load: async () => ({ default: (await import("./owner-labels/plugin.ts")).ownerLabelPlugin(resource) }),
  }),
);

export const rancher: Profile = {
  plugins: [
    ...clusterPlugins,
    ...onEveryCluster,
    { name: "rancher/globalroles", load: () => import("./globalroles/plugin.ts") },
    { name: "rancher/globalrolebindings", load: () => import("./globalrolebindings/plugin.ts") },
    { name: "rancher/projectroletemplatebindings", load: () => import("./projectroletemplatebindings/plugin.ts") },
    { name: "rancher/clusterroletemplatebindings", load: () => import("./clusterroletemplatebindings/plugin.ts") },
    { name: "rancher/roletemplates", load: () => import("./roletemplates/plugin.ts") },
    { name: "rancher/projects", load: () => import("./projects/plugin.ts") },
    ...ownerLabels,
    { name: "rancher/users", load: () => import("./users/plugin.ts") },
  ],
  decorate: allowBypass,
};

export const rancherDownstream: Profile = {
  plugins: [...downstreamClusterPlugins, ...onEveryCluster],
  decorate: allowBypass,
};
