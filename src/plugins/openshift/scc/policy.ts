// An SCC made ready to judge the pods of one namespace.
import type { Action, StoredObject } from "../../../sdk/index.ts";
import type { SeLinuxOptions } from "../../../sdk/kube.ts";
import { Unusable, type Allocation } from "./allocation.ts";
import { defaultedFields, SCC_GROUP, SCC_RESOURCE, sccShape, type DefaultedScc, type Scc } from "./constraints.ts";
import { laxityOf, type Ranked } from "./ranking.ts";
import { CapabilityRule } from "./strategies/capabilities.ts";
import { fsGroupRule, supplementalGroupsRule, uidRule, type IdRule } from "./strategies/ids.ts";
import { SeccompRule } from "./strategies/seccomp.ts";
import { requiredLabel } from "./strategies/selinux.ts";
import { VolumeRule } from "./strategies/volumes.ts";

/** What is the same in every namespace. */
interface Compiled extends Ranked {
  readonly scc: DefaultedScc;
  readonly mustBeNonRoot: boolean;
  readonly needsUserNamespace: boolean;
  readonly capabilities: CapabilityRule;
  readonly seccomp: SeccompRule;
  readonly volumes: VolumeRule;
}

/** A rule that is `undefined` allows anything and sets nothing. */
export interface Policy extends Compiled {
  /** The right to use this SCC in this namespace. */
  readonly use: Action;
  readonly uids: IdRule | undefined;
  readonly fsGroups: IdRule | undefined;
  readonly supplementalGroups: IdRule | undefined;
  readonly label: SeLinuxOptions | undefined;
}

function compile(stored: StoredObject): Compiled {
  const fault = sccShape(stored);
  if (fault) throw new Unusable(`${fault.path.slice(1)} must be ${fault.expected}`);
  // A CRD alone stores an SCC as it was written.
  const scc: DefaultedScc = { ...(stored as Scc), ...defaultedFields(stored as Scc) };
  return {
    name: stored.metadata.name,
    priority: Number(scc.priority ?? 0),
    laxity: laxityOf(scc),
    scc,
    mustBeNonRoot: scc.runAsUser?.type === "MustRunAsNonRoot",
    needsUserNamespace: scc.userNamespaceLevel === "RequirePodLevel",
    capabilities: new CapabilityRule(scc),
    seccomp: new SeccompRule(scc.seccompProfiles ?? []),
    volumes: new VolumeRule(scc.volumes, scc.allowedFlexVolumes?.map(({ driver }) => driver ?? "") ?? []),
  };
}

/** Lets thousands of namespaces share one copy. Objects from the snapshot are frozen, so identity is enough. */
const compiledSccs = new WeakMap<StoredObject, Compiled>();

/** Throws `Unusable`. */
export function buildPolicy(stored: StoredObject, allocation: Allocation): Policy {
  const compiled = compiledSccs.get(stored) ?? compile(stored);
  compiledSccs.set(stored, compiled);
  const { name, scc } = compiled;
  return {
    ...compiled,
    use: Object.freeze({
      verb: "use",
      group: SCC_GROUP,
      resource: SCC_RESOURCE,
      name,
      namespace: allocation.namespace,
    }),
    uids: uidRule(scc, allocation),
    fsGroups: fsGroupRule(scc.fsGroup, allocation),
    supplementalGroups: supplementalGroupsRule(scc.supplementalGroups, allocation),
    label: requiredLabel(scc, allocation),
  };
}
