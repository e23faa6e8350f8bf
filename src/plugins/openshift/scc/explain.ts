// Words a search that found no SCC. Only a refused pod pays for this.
import { editsToFit, type Search } from "./choose.ts";
import { describeFixed } from "./edits.ts";
import { Faults } from "./faults.ts";
import { fitPod } from "./fit-pod.ts";
import { annotationOf, REQUIRED_SCC } from "./pod.ts";
import type { Policy } from "./policy.ts";

const MAX_FAULTS_PER_SCC = 50;

function changesFor({ pod, containers, editable }: Search, policy: Policy): string {
  const explanations: string[] = [];
  const edits = fitPod(policy, pod, containers, new Faults(explanations));
  // Containers that inherit a bad value all blame the same field.
  const changes = explanations.length > 0 ? [...new Set(explanations)] : describeFixed(edits, editable);
  const omitted = changes.splice(MAX_FAULTS_PER_SCC).length;
  return changes.join(", ") + (omitted > 0 ? `, and ${omitted} more` : "");
}

export function explain(search: Search): string {
  const subjects = search.subjects.map(({ user }) => JSON.stringify(user.username ?? "")).join(" or ");
  const required = annotationOf(search.pod, REQUIRED_SCC);
  if (required && search.denied.length > 0) {
    return `the pod requires the SCC ${required}, which is not granted to ${subjects}`;
  }

  const namesByChanges = new Map<string, string[]>();
  for (const policy of search.tooRestrictive) {
    const changes = changesFor(search, policy);
    namesByChanges.set(changes, [...(namesByChanges.get(changes) ?? []), policy.name]);
  }
  const advice = [...namesByChanges].map(([changes, names]) => `For ${names.join(" or ")}: ${changes}`);
  const strictestFit = search.denied
    .toSorted((left, right) => left.laxity - right.laxity)
    .find((policy) => editsToFit(search, policy));
  if (strictestFit) advice.push(`It would fit ${strictestFit.name}, if that were granted`);

  let verdict = `the pod fits no SecurityContextConstraints granted to ${subjects}`;
  if (required) verdict = "the pod does not fit the SCC that it requires";
  else if (namesByChanges.size === 0) verdict = `no SecurityContextConstraints are granted to ${subjects}`;
  return [verdict, ...advice].join(". ");
}
