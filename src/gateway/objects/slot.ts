// One policy object on the front. A new version waits there for its data, while the last one runs on.
import { specOfObject, type Finding, type ObjectPolicy } from "../../plan/objects/policy.ts";
import type { ObjectSettings } from "../../plan/objects/settings.ts";
import { planPolicy, type PlannedPolicy } from "../../plan/plan.ts";

const planned = new WeakMap<ObjectPolicy, { settings: ObjectSettings; policy: PlannedPolicy | undefined }>();

/** The same value in each plan, until the config changes. `undefined` if that disables it. */
export function planObject(object: ObjectPolicy | undefined, settings: ObjectSettings): PlannedPolicy | undefined {
  if (!object) return undefined;
  if (planned.get(object)?.settings !== settings) {
    const spec = specOfObject(object, settings);
    planned.set(object, { settings, policy: spec && planPolicy(spec, object.declaration) });
  }
  return planned.get(object)?.policy;
}

export class Slot {
  /** What the next plan runs. */
  adopted: ObjectPolicy | undefined;
  /** The first plan that had the finding. Absent until then. */
  version: number | undefined;
  /** Why the data of what runs cannot be read. */
  unreadable: string | undefined;
  /** Those that are held once the finding is in force. */
  stamps: string[] = [];

  constructor(public finding: Finding) {}

  get isWaiting(): boolean {
    return this.adopted !== this.finding.policy;
  }
}
