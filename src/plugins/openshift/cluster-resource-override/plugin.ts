// autoscaling.openshift.io/ClusterResourceOverride: derives requests from limits, so that nodes are overcommitted evenly.
import * as z from "zod";
import {
  definePlugin,
  expectShape,
  parsePluginConfig,
  shape,
  type AdmissionRequest,
  type Context,
  type Phase,
  type Plugin,
  type Rule,
  type StoredObject,
} from "../../../sdk/index.ts";
import { containerPath, containersOf, podWith, Quantity } from "../../../sdk/kube.ts";
import { configOf, INERT } from "../plugin-config.ts";
import { inNamespace, POD_CREATION } from "../pod-creation.ts";
import { overridesFor, type Percentages } from "./amounts.ts";
import { amountsShape, floorsIn, parseAmounts, reads } from "./floors.ts";

const ENABLED = "autoscaling.openshift.io/cluster-resource-override-enabled";
const SYSTEM_NAMESPACE = /^(?:openshift|kubernetes|kube)(?:-|$)/;

const RESIZE: Rule = { ...POD_CREATION, resources: ["pods/resize"], operations: ["UPDATE"] };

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
  const duesOf = (pod: unknown, label: string) =>
    containersOf(expectShape(podShape, pod, label).spec, ["initContainers", "containers"]).flatMap((placed) => {
      const { resources } = placed.container;
      if (!resources?.limits) return [];
      const path = `${containerPath(placed)}.resources`;
      const limits = parseAmounts(resources.limits, `${path}.limits`);
      return overridesFor(limits, percentages, floors).map((due) => ({ ...due, resources, path }));
    });
  const isMet = ({ resources, list, resource, amount }: ReturnType<typeof duesOf>[number]) =>
    Quantity.parse(resources[list]?.[resource])?.compare(amount) === 0;

  // To override a pod from before the config could change its QoS class, which fails the resize.
  if (request.oldObject && !duesOf(request.oldObject, "oldObject").every(isMet)) return;
  for (const due of duesOf(request.object, "object")) {
    const { resources, list, resource, amount, path } = due;
    if (phase === "mutate") (resources[list] ??= {})[resource] = amount.toString();
    else if (!isMet(due)) {
      context.deny(`must be ${amount.toString()}, which follows from the container's limits`, {
        field: `${path}.${list}.${resource}`,
      });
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
  return definePlugin({ rules: [POD_CREATION, RESIZE], reads, mutate: hook("mutate"), validate: hook("validate") });
}
