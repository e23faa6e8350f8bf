// The cluster's policy objects as they are now, for commands that end.
import type { ClusterSource } from "../../cluster/api.ts";
import { isApiError } from "../../kube/api-error.ts";
import { isCel } from "../code.ts";
import type { PlanSpec } from "../spec.ts";
import { FOLLOWED_KINDS, isAmong, LACKING_KINDS } from "./kinds.ts";
import { specOfObject } from "./policy.ts";
import { withOwnNamespace } from "./settings.ts";
import { Shelf } from "./shelf.ts";

/** With the objects' policies, if the spec's profile asks for them, and a notice for each that cannot run. */
export async function withObjects(spec: PlanSpec, source: ClusterSource, ownNamespace: string): Promise<PlanSpec> {
  const { objects: settings } = spec;
  if (!settings) return spec;
  const shelf = new Shelf(withOwnNamespace(settings.trust, ownNamespace));
  const notices = [...(spec.notices ?? [])];
  for (const group of new Set(FOLLOWED_KINDS.map((it) => it.group))) {
    for (const served of (await source.discover(group)).filter((it) => isAmong(FOLLOWED_KINDS, it))) {
      const { apiVersion, kind } = served;
      try {
        for await (const page of source.pages(served)) for (const it of page) shelf.put({ apiVersion, kind, ...it });
      } catch (error) {
        if (!isApiError(error, 403) || !isAmong(LACKING_KINDS, served)) throw error;
        notices.push(`the cluster: Sluice does not run the kind ${kind}, and may not see whether it is used`);
      }
    }
  }
  const { findings, order } = await shelf.settle();
  for (const it of findings.values()) if (it?.fault) notices.push(`the cluster: ${it.title}: ${it.fault.message}`);
  const taken = new Set(spec.policies.map(({ name }) => name));
  const policies = order
    .flatMap((title) => findings.get(title)?.policy ?? [])
    .flatMap((policy) => (taken.has(policy.name) ? [] : (specOfObject(policy, settings) ?? [])));
  if (findings.size === 0 && !spec.policies.some(isCel))
    notices.push("the kyverno profile finds no policy in the cluster or the state, and `policies` names none");
  return { ...spec, notices, policies: [...spec.policies, ...policies] };
}
