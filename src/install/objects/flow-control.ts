// A write holds its seat in the API server while it waits for Sluice, so Sluice's own calls need other seats.
import { LABELS, NAME } from "../common.ts";
import { Term, when } from "../terms.ts";
import { namespace, values } from "./given.ts";

const V1 = "flowcontrol.apiserver.k8s.io/v1";

/** Kubernetes 1.28 has only the beta. */
const apiVersion = new Term(`($.Capabilities.APIVersions.Has "${V1}" | ternary "${V1}" "${V1}beta3")`, () => V1);

const onResources = (verbs: string[], group = "*") => ({
  verbs,
  apiGroups: [group],
  resources: ["*"],
  namespaces: ["*"],
  clusterScope: true,
});

/** The precedence must come before the 800 to 9000 of Kubernetes' own schemas for service accounts. */
function level(name: string, matchingPrecedence: number, rules: object) {
  const metadata = { name, labels: LABELS };
  const queuing = { queues: 1, handSize: 1, queueLengthLimit: 1000 };
  const limited = { nominalConcurrencyShares: values.flowControl.shares, limitResponse: { type: "Queue", queuing } };
  const subjects = [{ kind: "ServiceAccount", serviceAccount: { name: NAME, namespace } }];
  return [
    { apiVersion, kind: "PriorityLevelConfiguration", metadata, spec: { type: "Limited", limited } },
    {
      apiVersion,
      kind: "FlowSchema",
      metadata,
      spec: { priorityLevelConfiguration: { name }, matchingPrecedence, rules: [{ subjects, ...rules }] },
    },
  ];
}

export const FLOW_CONTROL = [
  ...level(NAME, 700, {
    resourceRules: [
      onResources(["get", "list", "watch"]),
      onResources(["*"], "authorization.k8s.io"),
      onResources(["*"], "coordination.k8s.io"),
    ],
    nonResourceRules: [{ verbs: ["*"], nonResourceURLs: ["*"] }],
  }),
  // Sluice judges its own writes too, so these must not take the seats of its reads.
  ...level(`${NAME}-writes`, 710, { resourceRules: [onResources(["*"])] }),
].map((object) => when(values.flowControl.enabled, object));
