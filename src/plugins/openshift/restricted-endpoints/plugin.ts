// network.openshift.io/RestrictedEndpointsAdmission: hand-made endpoints may not lead a Service into protected networks.
import * as z from "zod";
import { definePlugin, equalJson, parsePluginConfig, type Plugin } from "../../../sdk/index.ts";
import { liesIn, parseAddress, parseNetwork, type Network } from "../addresses.ts";
import { denyUnlessHeld } from "../forgiven.ts";
import { configOf, INERT, parsedBy } from "../plugin-config.ts";
import { targetsOfEndpoints, targetsOfSlice, type Targets } from "./targets.ts";

const LINK_LOCAL = parseNetwork("169.254.0.0/16") as Network;
/** OpenShift's machine config server hands out a node's credentials on these. */
const RESTRICTED_TCP_PORTS = new Set<unknown>([22_623, 22_624]);

const schema = configOf("network.openshift.io", "RestrictedEndpointsAdmissionConfig", {
  restrictedCIDRs: z.array(parsedBy(parseNetwork)).nullish(),
});

function faultsOf({ addresses, ports }: Targets, restricted: readonly Network[]): string[] {
  const isRestricted = (text: string) => {
    const address = parseAddress(text);
    return address !== undefined && liesIn(restricted, address);
  };
  return [
    ...addresses.filter(isRestricted).map((address) => `the address ${address} is restricted`),
    ...ports
      .filter(({ port, protocol }) => (protocol ?? "TCP") === "TCP" && RESTRICTED_TCP_PORTS.has(port))
      .map(({ port }) => `the TCP port ${port} is restricted`),
  ];
}

export default function restrictedEndpoints(config: unknown): Plugin {
  if (config === undefined) return INERT;
  const restricted = [LINK_LOCAL, ...(parsePluginConfig(schema, config).restrictedCIDRs ?? [])];
  const writes = { apiVersions: ["v1"], operations: ["CREATE", "UPDATE"] } as const;
  return definePlugin({
    rules: [
      { ...writes, apiGroups: [""], resources: ["endpoints"] },
      { ...writes, apiGroups: ["discovery.k8s.io"], resources: ["endpointslices"] },
    ],
    authorizes: true,

    validate({ resource: { group, resource }, namespace, name, object, oldObject }, context) {
      const targetsOf = resource === "endpoints" ? targetsOfEndpoints : targetsOfSlice;
      const targets = targetsOf(object, "object");
      if (oldObject && equalJson(targets.source, targetsOf(oldObject, "oldObject").source)) return;
      const right = { verb: "create", group, resource, subresource: "restricted", namespace, name };
      return denyUnlessHeld(context, right, faultsOf(targets, restricted));
    },
  });
}
