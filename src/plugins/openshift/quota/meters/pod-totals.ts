// The parts of a pod that quota reads, and what its containers add up to.
import { shape } from "../../../../sdk/index.ts";
import { largest, NOTHING, only, parseAmounts, resourceList, sum, type Amounts } from "../amounts.ts";

const resources = shape.object({ requests: resourceList, limits: resourceList });
const containers = shape.list(shape.object({ name: shape.string, restartPolicy: shape.string, resources }));
const term = shape.object({ namespaces: shape.strings, namespaceSelector: shape.anything });
const affinity = shape.object({
  requiredDuringSchedulingIgnoredDuringExecution: shape.list(term),
  preferredDuringSchedulingIgnoredDuringExecution: shape.list(shape.object({ podAffinityTerm: term })),
});

export const podShape = shape.object({
  metadata: shape.object({ deletionTimestamp: shape.string, deletionGracePeriodSeconds: shape.integer }),
  spec: shape.object({
    containers,
    initContainers: containers,
    resources,
    overhead: resourceList,
    activeDeadlineSeconds: shape.integer,
    priorityClassName: shape.string,
    affinity: shape.object({ podAffinity: affinity, podAntiAffinity: affinity }),
  }),
  status: shape.object({
    phase: shape.string,
    qosClass: shape.string,
    containerStatuses: containers,
    initContainerStatuses: containers,
  }),
});

export type Pod = shape.Infer<typeof podShape>;
type Container = shape.Infer<typeof containers>[number];

const under = (parents: string[], children: string[]) =>
  parents.flatMap((parent) => children.map((child) => `${parent}.${child}`));

const TERMS = under(
  ["spec.affinity.podAffinity", "spec.affinity.podAntiAffinity"],
  ["requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution.podAffinityTerm"],
);

export const POD_FIELDS = [
  ...under(["metadata"], ["deletionTimestamp", "deletionGracePeriodSeconds"]),
  ...under(["spec"], ["resources", "overhead", "activeDeadlineSeconds", "priorityClassName"]),
  ...under(["spec.containers", "status.containerStatuses", "status.initContainerStatuses"], ["name", "resources"]),
  ...under(["spec.initContainers"], ["name", "restartPolicy", "resources"]),
  ...under(TERMS, ["namespaces", "namespaceSelector"]),
  ...under(["status"], ["phase", "qosClass"]),
];

/** The most that the pod requests, or is limited to, at any time in its life. */
export function podTotal({ spec, status }: Pod, side: "requests" | "limits"): Amounts {
  const stated = (holder: { resources?: shape.Infer<typeof resources> | null } | null | undefined, field: string) =>
    parseAmounts(holder?.resources?.[side], `${field}.resources.${side}`);

  // Until a resize is done, a container may hold more than its spec says.
  const granted = new Map(
    (["containerStatuses", "initContainerStatuses"] as const).flatMap((list) =>
      (status?.[list] ?? []).map((it, at) => [it.name, stated(it, `status.${list}[${at}]`)] as const),
    ),
  );
  const held = (container: Container, field: string) =>
    largest([stated(container, field), granted.get(container.name) ?? NOTHING]);
  const running = (spec?.containers ?? []).map((container, at) => held(container, `spec.containers[${at}]`));

  let sidecars = NOTHING;
  let startPeak = NOTHING;
  spec?.initContainers?.forEach((container, at) => {
    const isSidecar = container.restartPolicy === "Always";
    const meanwhile = sum([(isSidecar ? held : stated)(container, `spec.initContainers[${at}]`), sidecars]);
    if (isSidecar) sidecars = meanwhile;
    startPeak = largest([startPeak, meanwhile]);
  });

  const total = new Map([...largest([sum([...running, sidecars]), startPeak]), ...stated(spec, "spec")]);
  const overhead = parseAmounts(spec?.overhead, "spec.overhead");
  // What has no limit stays without one.
  return sum([total, side === "requests" ? overhead : only(overhead, (name) => Boolean(total.get(name)?.sign()))]);
}
