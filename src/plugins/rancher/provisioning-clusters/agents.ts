// The customization of the cluster agent's and the Fleet agent's Deployments.
import { shape } from "../../../sdk/index.ts";
import { labelKeyFault, labelSelector, Quantity, selectorFaults, type FieldFault } from "../../../sdk/kube.ts";
import { schedulingCustomization } from "../common/scheduling.ts";

const { list, object } = shape;

const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

const keyed = list(object({ key: shape.string }));
const nodeTerm = object({ matchFields: keyed, matchExpressions: keyed });
const podTerm = object({ labelSelector, namespaceSelector: labelSelector });
const podAffinity = object({ [REQUIRED]: list(podTerm), [PREFERRED]: list(object({ podAffinityTerm: podTerm })) });
const quantity: shape.Shape<unknown> = (value) =>
  Quantity.parse(value) ? undefined : { path: "", expected: "a quantity such as 500m or 1Gi" };
const amounts = shape.map(shape.nullable(quantity));

export const agentCustomization = object({
  appendTolerations: keyed,
  overrideAffinity: object({
    nodeAffinity: object({
      [REQUIRED]: object({ nodeSelectorTerms: list(nodeTerm) }),
      [PREFERRED]: list(object({ preference: nodeTerm })),
    }),
    podAffinity,
    podAntiAffinity: podAffinity,
  }),
  overrideResourceRequirements: object({ limits: amounts, requests: amounts }),
  schedulingCustomization,
});

type Maybe<S> = shape.Infer<S> | null | undefined;

const each = <T>(items: T[] | null | undefined, field: string, faultsOf: (item: T, field: string) => FieldFault[]) =>
  (items ?? []).flatMap((item, at) => faultsOf(item, `${field}[${at}]`));

function keyFaults({ key }: { key?: string | null }, field: string): FieldFault[] {
  const message = labelKeyFault(key ?? "");
  return message ? [{ field: `${field}.key`, message }] : [];
}

const nodeTermFaults = (term: Maybe<typeof nodeTerm>, field: string) => [
  ...each(term?.matchFields, `${field}.matchFields`, keyFaults),
  ...each(term?.matchExpressions, `${field}.matchExpressions`, keyFaults),
];

const podTermFaults = (term: Maybe<typeof podTerm>, field: string) => [
  ...selectorFaults(term?.labelSelector, `${field}.labelSelector`),
  ...selectorFaults(term?.namespaceSelector, `${field}.namespaceSelector`),
];

const podAffinityFaults = (affinity: Maybe<typeof podAffinity>, field: string) => [
  ...each(affinity?.[REQUIRED], `${field}.${REQUIRED}`, podTermFaults),
  ...each(affinity?.[PREFERRED], `${field}.${PREFERRED}`, (term, at) =>
    podTermFaults(term.podAffinityTerm, `${at}.podAffinityTerm`),
  ),
];

export function agentFaults(agent: Maybe<typeof agentCustomization>, field: string): FieldFault[] {
  const affinity = agent?.overrideAffinity;
  const [nodes, nodesField] = [affinity?.nodeAffinity, `${field}.overrideAffinity.nodeAffinity`];
  return [
    ...each(agent?.appendTolerations, `${field}.appendTolerations`, keyFaults),
    ...each(nodes?.[PREFERRED], `${nodesField}.${PREFERRED}`, (term, at) =>
      nodeTermFaults(term.preference, `${at}.preference`),
    ),
    ...each(nodes?.[REQUIRED]?.nodeSelectorTerms, `${nodesField}.${REQUIRED}.nodeSelectorTerms`, nodeTermFaults),
    ...podAffinityFaults(affinity?.podAffinity, `${field}.overrideAffinity.podAffinity`),
    ...podAffinityFaults(affinity?.podAntiAffinity, `${field}.overrideAffinity.podAntiAffinity`),
  ];
}
