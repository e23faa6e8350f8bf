// The types of `request` and `namespaceObject`, as the API server declares them.
import { BOOL, DYN, INT, listOf, mapOf, STRING, structType, TIMESTAMP } from "../../cel/index.ts";

const texts = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, STRING]));

const kind = structType("kubernetes.GroupVersionKind", texts("group version kind"));
const resource = structType("kubernetes.GroupVersionResource", texts("group version resource"));

export const REQUEST = structType("kubernetes.AdmissionRequest", {
  ...texts("subResource requestSubResource name namespace operation"),
  kind,
  resource,
  requestKind: kind,
  requestResource: resource,
  userInfo: structType("kubernetes.UserInfo", {
    ...texts("username uid"),
    groups: listOf(STRING),
    extra: mapOf(STRING, listOf(STRING)),
  }),
  dryRun: BOOL,
  options: DYN,
});

const condition = structType("kubernetes.NamespaceCondition", {
  ...texts("status type message reason"),
  lastTransitionTime: TIMESTAMP,
});

export const NAMESPACE = structType("kubernetes.Namespace", {
  metadata: structType("kubernetes.NamespaceMetadata", {
    ...texts("name generateName namespace UID resourceVersion"),
    labels: mapOf(STRING, STRING),
    annotations: mapOf(STRING, STRING),
    creationTimestamp: TIMESTAMP,
    deletionTimestamp: TIMESTAMP,
    deletionGracePeriodSeconds: INT,
    generation: INT,
    finalizers: listOf(STRING),
  }),
  spec: structType("kubernetes.NamespaceSpec", { finalizers: listOf(STRING) }),
  status: structType("kubernetes.NamespaceStatus", { conditions: listOf(condition), phase: STRING }),
});
