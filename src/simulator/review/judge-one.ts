// One request of a set: it counts against cluster quotas from then on, or else every refusal of it is found.
import { summaryOf } from "../../admission/result.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { admit, type Admission, type AdmitOptions } from "../admit.ts";
import type { OfflineEngine } from "../open-engine.ts";
import { Store } from "../server/store.ts";

export type JudgeOne = (input: object, options: AdmitOptions) => Promise<Admission>;

/** One for each plugin, but for the one that refused first. */
function otherRefusals({ results }: Admission, first: string | undefined): Admission["alsoRefused"] {
  const refusals = results.filter(({ outcome, policy }) => outcome === "refused" && policy.name !== first);
  return refusals
    .filter(({ policy }, at) => refusals.findIndex((it) => it.policy.name === policy.name) === at)
    .map((it) => ({ plugin: it.policy.name, code: it.code, message: summaryOf(it) }));
}

export function judgeOfSet(engine: OfflineEngine): JudgeOne {
  const { source } = engine;
  const [store, discard] = [new Store(source), source.write.bind(source)];
  const uncharged: StoredObject[] = [];
  source.write = async (kind, change) => {
    if (!kind.resource.startsWith("clusterresourcequotas") || change.verb !== "update") return discard(kind, change);
    const before = await source.get(kind, change.object.metadata.name);
    if (before) uncharged.unshift(before);
    return store.write(kind, change);
  };
  const refund = () => uncharged.splice(0).forEach((quota) => source.put(quota));

  return async (input, options) => {
    uncharged.length = 0;
    const admission = await admit(engine, input, { ...options, pod: false, signsWarnings: true });
    if (admission.allowed) return admission;
    refund();
    const { plugin, fault, isUnjudged } = admission;
    if (!plugin || fault || isUnjudged || engine.links.length < 2) return admission;
    // Apart from the first run, whose warnings and trace are the cluster's.
    const whole = await admit(engine, input, { ...options, pod: false, review: { pastRefusals: true } }).finally(
      refund,
    );
    return { ...admission, alsoRefused: otherRefusals(whole, plugin) };
  };
}
