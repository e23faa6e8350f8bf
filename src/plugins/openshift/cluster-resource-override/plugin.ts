// autoscaling.openshift.io/ClusterResourceOverride: derives requests from limits, so that nodes are overcommitted evenly.
import * as z from "zod";
import { parsePluginConfig } from "../../../sdk/schemas.ts";
import { definePlugin, expectShape, shape } from "../../../sdk/index.ts";
import type { AdmissionRequest, Context, Phase, Plugin, StoredObject } from "../../../sdk/index.ts";
import { containerPath, containersOf, podWith } from "../../../kube/pods.ts";
import { Quantity } from "../../../kube/quantity.ts";
import { configOf, INERT } from "../plugin-config.ts";
import { inNamespace, POD_CREATION } from "../pod-creation.ts";
import { overridesFor, type Percentages } from "./amounts.ts";
import { amountsShape, floorsIn, parseAmounts, reads } from "./floors.ts";

const ENABLED = "autoscaling.openshift.io/cluster-resource-override-enabled";
const SYSTEM_NAMESPACE = /^(?:openshift|kubernetes|kube)(?:-|$)/;

const percent = z.int().min(0);

const schema = configOf("autoscaling.openshift.io", "ClusterResourceOverrideConfig", {
  limitCPUToMemoryPercent: percent.default(0),
  cpuRequestToLimitPercent: percent.max(100).default(0),
  memoryRequestToLimitPercent: percent.max(100).default(0),
}).refine(
  (it) => it.limitCPUToMemoryPercent + it.cpuRequestToLimitPercent + it.memoryRequestToLimitPercent > 0,
  "set at least one of limitCPUToMemoryPercent, cpuRequestToLimitPercent and memoryRequestToLimitPercent",
);

const podShape = podWith({}, { resources: shape.object({ limits: amountsShape, requests: amountsShape }) });

type OverrideContext = Context<typeof reads>;

function isExempt({ metadata }: StoredObject): boolean {
  return (metadata.annotations?.[ENABLED] ?? "true") !== "true" || SYSTEM_NAMESPACE.test(metadata.name);
}

function override(percentages: Percentages, phase: Phase, request: AdmissionRequest, context: OverrideContext): void {
  const floors = context.derive(floorsIn, request.namespace);
  for (const placed of containersOf(expectShape(podShape, request.object).spec, ["initContainers", "containers"])) {
    const { resources } = placed.container;
    if (!resources?.limits) continue;
    const path = `${containerPath(placed)}.resources`;
    const limits = parseAmounts(resources.limits, `${path}.limits`);
    for (const { list, resource, amount } of overridesFor(limits, percentages, floors)) {
      if (phase === "mutate") (resources[list] ??= {})[resource] = amount.toString();
      else if (Quantity.parse(resources[list]?.[resource])?.compare(amount) !== 0) {
        context.deny(`must be ${amount.toString()}, which follows from the container's limits`, {
          field: `${path}.${list}.${resource}`,
        });
      }
    }
  }
}

export default function clusterResourceOverride(config: unknown): Plugin {
  if (config === undefined) return INERT;
  const percentages = parsePluginConfig(schema, config);
  const hook = (phase: Phase) => (request: AdmissionRequest, context: OverrideContext) =>
    inNamespace(context.cluster.namespaces, request, (namespace) => {
      if (!isExempt(namespace)) override(percentages, phase, request, context);
    });
  return definePlugin({ rules: [POD_CREATION], reads, mutate: hook("mutate"), validate: hook("validate") });
}
