import { objectsAt } from "../../kube/defaults/fields.ts";
import { own, parseJson, stringifyJson } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import type { LabelSelector } from "../../kube/selectors.ts";

function selectorText({ matchLabels, matchExpressions }: LabelSelector): string {
  const equal = Object.entries(matchLabels ?? {}).map(([key, value]) => ({ key, text: `${key}=${value}` }));
  const others = (matchExpressions ?? []).map((requirement) => {
    const [key, operator] = [requirement.key ?? "", requirement.operator ?? ""];
    if (operator === "Exists" || operator === "DoesNotExist")
      return { key, text: operator === "Exists" ? key : `!${key}` };
    return { key, text: `${key} ${operator.toLowerCase()} (${requirement.values?.toSorted().join()})` };
  });
  return [...equal, ...others]
    .sort((left, right) => (left.key < right.key ? -1 : 1))
    .map(({ text }) => text)
    .join();
}

/** A workload as its `scale` subresource shows it. `replicasPath` is a CRD's. */
export function scaleOf(workload: KubeObject, replicasPath = ".spec.replicas"): KubeObject {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = workload.metadata;
  const steps = replicasPath.split(".").slice(1);
  const field = steps.pop() ?? "";
  const replicas = own(objectsAt(workload, steps.join("."))[0], field);
  const [selector = {}] = objectsAt(workload, "spec.selector");
  const labels = workload.kind === "ReplicationController" ? { matchLabels: selector } : selector;
  const scale = {
    apiVersion: "autoscaling/v1",
    kind: "Scale",
    metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    spec: { replicas: replicas || undefined },
    status: { replicas: objectsAt(workload, "status")[0]?.replicas ?? 0, selector: selectorText(labels) || undefined },
  };
  // Through JSON, which drops what is undefined.
  return parseJson(stringifyJson(scale)) as KubeObject;
}
