import { expectShape, shape } from "../../../../sdk/index.ts";
import { Quantity } from "../../../../sdk/kube.ts";
import { ONE } from "../amounts.ts";
import type { Meter } from "../meter.ts";

const serviceShape = shape.object({
  spec: shape.object({
    type: shape.string,
    allocateLoadBalancerNodePorts: shape.boolean,
    ports: shape.list(shape.object({ nodePort: shape.integer })),
  }),
});

function nodePortsOf({ spec }: shape.Infer<typeof serviceShape>): number {
  if (spec?.type !== "NodePort" && spec?.type !== "LoadBalancer") return 0;
  const allocatesAll = spec.type === "NodePort" || spec.allocateLoadBalancerNodePorts !== false;
  return (spec.ports ?? []).filter(({ nodePort }) => allocatesAll || nodePort).length;
}

export const serviceMeter: Meter = {
  fields: ["spec.type", "spec.allocateLoadBalancerNodePorts", "spec.ports.nodePort"],
  read(object) {
    const service = expectShape(serviceShape, object);
    return {
      usage: new Map([
        ["count/services", ONE],
        ["services", ONE],
        ["services.loadbalancers", service.spec?.type === "LoadBalancer" ? ONE : Quantity.ZERO],
        ["services.nodeports", Quantity.fromValue(nodePortsOf(service))],
      ]),
    };
  },
  mayGrow: () => true,
};
