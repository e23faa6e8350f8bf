// route.openshift.io/IngressAdmission: choosing an Ingress's host names takes the same rights as a Route's.
import * as z from "zod";
import { definePlugin, expectShape, parsePluginConfig, shape, type Plugin } from "../../../sdk/index.ts";
import { denyUnlessHeld } from "../forgiven.ts";
import { configOf } from "../plugin-config.ts";

const CUSTOM_HOST = { group: "route.openshift.io", resource: "routes", subresource: "custom-host" };

const schema = configOf("route.openshift.io", "IngressAdmissionConfig", {
  allowHostnameChanges: z.boolean().nullish(),
});

const ingressShape = shape.object({ spec: shape.object({ rules: shape.list(shape.object({ host: shape.string })) }) });

const hostsOf = (ingress: unknown, label: string) =>
  expectShape(ingressShape, ingress, label).spec?.rules?.map(({ host }) => host ?? "") ?? [];

export default function ingressAdmission(config: unknown): Plugin {
  const { allowHostnameChanges } = parsePluginConfig(schema, config ?? {});
  return definePlugin({
    rules: [
      {
        apiGroups: ["networking.k8s.io"],
        apiVersions: ["v1"],
        resources: ["ingresses"],
        operations: allowHostnameChanges ? ["CREATE"] : ["CREATE", "UPDATE"],
      },
    ],
    authorizes: true,

    validate({ operation, namespace, name, object, oldObject }, context) {
      const creating = operation === "CREATE";
      const known = new Set(creating ? [""] : hostsOf(oldObject, "oldObject"));
      const hosts = hostsOf(object, "object");
      const at = hosts.findIndex((host) => !known.has(host));
      if (at === -1) return;
      const faults = [`spec.rules[${at}].host: ${JSON.stringify(hosts[at])} is a new host`];
      return creating
        ? denyUnlessHeld(context, { ...CUSTOM_HOST, verb: "create", namespace }, faults, 422)
        : denyUnlessHeld(context, { ...CUSTOM_HOST, verb: "update", namespace, name }, faults);
    },
  });
}
