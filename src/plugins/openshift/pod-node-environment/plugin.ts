// scheduling.openshift.io/OriginPodNodeEnvironment: keeps a namespace's pods on the nodes that its selector names.
import * as z from "zod";
import {
  definePlugin,
  expectShape,
  namespaces,
  parsePluginConfig,
  Refusal,
  shape,
  type AdmissionRequest,
  type Context,
  type Phase,
  type Plugin,
  type Read,
  type StoredObject,
} from "../../../sdk/index.ts";
import { own } from "../../../sdk/kube.ts";
import { parsedBy } from "../plugin-config.ts";
import { inNamespace, POD_CREATION } from "../pod-creation.ts";
import { parseNodeSelector, type NodeSelector } from "./node-selector.ts";

const SELECTOR = "openshift.io/node-selector";
/** A namespace that has this belongs to Kubernetes' own PodNodeSelector plugin. */
const KUBERNETES_SELECTOR = "scheduler.alpha.kubernetes.io/node-selector";

const schema = z.strictObject({ defaultNodeSelector: parsedBy(parseNodeSelector).nullish() });

const podShape = shape.object({ spec: shape.object({ nodeName: shape.string, nodeSelector: shape.stringMap }) });

/** Few pods name their node, so a watch of every Node would not pay. */
const nodes: Read = { apiVersion: "v1", kind: "Node", resource: "nodes", watch: false, verbs: ["get"] };
const reads = { namespaces, nodes };

type NodeContext = Context<typeof reads>;

const parsed = (_: unknown, text: string) => parseNodeSelector(text);

function selectorOf({ metadata }: StoredObject, context: NodeContext, standard?: NodeSelector | null) {
  if (metadata.annotations?.[KUBERNETES_SELECTOR] != null) return undefined;
  const text = metadata.annotations?.[SELECTOR];
  const selector = text == null ? standard : context.derive(parsed, text);
  if (typeof selector !== "string") return selector;
  throw new Refusal(`the annotation ${SELECTOR} of namespace ${metadata.name} is malformed: ${selector}`, 500);
}

async function checkNode(name: string, selector: NodeSelector, context: NodeContext): Promise<void> {
  const node = await context.cluster.nodes.fetch(name);
  const field = "spec.nodeName";
  if (!node) return context.deny(`node ${JSON.stringify(name)} does not exist`, { field });
  for (const [key, value] of selector) {
    if (own(node.metadata.labels, key) === value) continue;
    context.deny(`node ${name} lacks the label ${key}=${value}, which the namespace requires`, { field });
  }
}

function enforce(selector: NodeSelector, phase: Phase, request: AdmissionRequest, context: NodeContext) {
  const spec = (expectShape(podShape, request.object).spec ??= {});
  for (const [key, value] of selector) {
    const actual = own(spec.nodeSelector, key);
    if (actual === undefined && phase === "mutate") (spec.nodeSelector ??= {})[key] = value;
    else if (actual !== value) {
      context.deny(`namespace ${request.namespace} requires ${key}=${value}`, { field: "spec.nodeSelector" });
    }
  }
  return spec.nodeName ? checkNode(spec.nodeName, selector, context) : undefined;
}

export default function podNodeEnvironment(config: unknown): Plugin {
  const { defaultNodeSelector } = parsePluginConfig(schema, config ?? {});
  const hook = (phase: Phase) => (request: AdmissionRequest, context: NodeContext) =>
    inNamespace(context.cluster.namespaces, request, (namespace) => {
      const selector = selectorOf(namespace, context, defaultNodeSelector);
      return selector?.size ? enforce(selector, phase, request, context) : undefined;
    });
  return definePlugin({ rules: [POD_CREATION], reads, mutate: hook("mutate"), validate: hook("validate") });
}
