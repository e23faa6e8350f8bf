// network.openshift.io/ExternalIPRanger: a Service may claim external addresses only from the allowed ranges.
import * as z from "zod";
import { definePlugin, expectShape, parsePluginConfig, shape, type Action, type Plugin } from "../../../sdk/index.ts";
import { finishesDeletion } from "../../finalizers.ts";
import { liesIn, parseAddress, parseNetwork } from "../addresses.ts";
import { denyUnlessHeld } from "../forgiven.ts";
import { configOf, INERT, parsedBy } from "../plugin-config.ts";

/** The singular is OpenShift's. */
const OVERRIDE: Action = Object.freeze({
  verb: "create",
  group: "network.openshift.io",
  resource: "service",
  subresource: "externalips",
});

function parseRange(text: string) {
  const excluded = text.startsWith("!");
  const network = parseNetwork(excluded ? text.slice(1) : text);
  return typeof network === "string" ? network : { ...network, excluded };
}

const schema = configOf("network.openshift.io", "ExternalIPRangerAdmissionConfig", {
  externalIPNetworkCIDRs: z.array(parsedBy(parseRange)).nullish(),
  allowIngressIP: z.boolean().nullish(),
});

const serviceShape = shape.object({
  spec: shape.object({ type: shape.string, externalIPs: shape.strings }),
  status: shape.object({ loadBalancer: shape.object({ ingress: shape.list(shape.object({ ip: shape.string })) }) }),
});

export default function externalIpRanger(config: unknown): Plugin {
  if (config === undefined) return INERT;
  const { externalIPNetworkCIDRs: ranges, allowIngressIP } = parsePluginConfig(schema, config);
  const allowed = ranges?.filter((range) => !range.excluded) ?? [];
  const excluded = ranges?.filter((range) => range.excluded) ?? [];

  function faultsOf(addresses: readonly string[], exempt: string | null | undefined): string[] {
    if (allowed.length === 0) {
      const onlyExempt = addresses.length === 1 && !!exempt && addresses[0] === exempt;
      return onlyExempt ? [] : ["spec.externalIPs: no range is open to external addresses"];
    }
    return addresses.flatMap((text, at) => {
      const address = parseAddress(text);
      if (address && (text === exempt || (liesIn(allowed, address) && !liesIn(excluded, address)))) return [];
      const fault = address ? "is outside the allowed ranges" : "is no IP address";
      return `spec.externalIPs[${at}]: ${JSON.stringify(text)} ${fault}`;
    });
  }

  return definePlugin({
    rules: [
      {
        apiGroups: [""],
        apiVersions: ["v1"],
        resources: ["services", "services/status"],
        operations: ["CREATE", "UPDATE"],
      },
    ],
    authorizes: true,

    validate({ object, oldObject }, context) {
      const { spec } = expectShape(serviceShape, object);
      if (!spec?.externalIPs?.length) return;
      const old = oldObject && expectShape(serviceShape, oldObject, "oldObject");
      // A Service from before the rule must be able to lose its finalizers.
      if (finishesDeletion(object, oldObject)) return;
      const mayKeepIngress = allowIngressIP && spec.type === "LoadBalancer";
      const exempt = mayKeepIngress ? old?.status?.loadBalancer?.ingress?.[0]?.ip : undefined;
      return denyUnlessHeld(context, OVERRIDE, faultsOf(spec.externalIPs, exempt));
    },
  });
}
