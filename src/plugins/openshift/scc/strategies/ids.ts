// runAsUser, fsGroup and supplementalGroups.
import { Unusable, type Allocation, type Id, type IdRange } from "../allocation.ts";
import type { GroupStrategy, Scc } from "../constraints.ts";

/** The ids that a field may hold. */
export class IdRule {
  /** What a pod gets when it names no id. */
  readonly first: Id;

  constructor(private readonly ranges: readonly IdRange[]) {
    this.first = ranges[0]?.min ?? 0;
  }

  allows(id: Id): boolean {
    return this.ranges.some(({ min, max }) => id >= min && id <= max);
  }

  /** Completes "must be". */
  describe(): string {
    return this.ranges.map(({ min, max }) => (min === max ? `${min}` : `from ${min} to ${max}`)).join(" or ");
  }
}

export function unknownStrategy(field: string, type: string | null | undefined): Unusable {
  return new Unusable(type ? `${field}.type ${JSON.stringify(type)} is not a strategy` : `${field}.type is missing`);
}

/** `undefined` where the strategy names no uids. */
export function uidRule({ runAsUser }: Scc, allocation: Allocation): IdRule | undefined {
  const { type, uid, uidRangeMin: min, uidRangeMax: max } = runAsUser ?? {};
  switch (type) {
    case "RunAsAny":
    case "MustRunAsNonRoot":
      return undefined;
    case "MustRunAs":
      if (uid == null) throw new Unusable("runAsUser.uid is missing");
      return new IdRule([{ min: uid, max: uid }]);
    case "MustRunAsRange":
      if (min == null && max == null) return new IdRule([allocation.uids()]);
      if (min == null || max == null)
        throw new Unusable("runAsUser needs both uidRangeMin and uidRangeMax, or neither");
      return new IdRule([{ min, max }]);
    default:
      throw unknownStrategy("runAsUser", type);
  }
}

function groupRule(field: string, { type, ranges }: GroupStrategy, allotted: () => IdRange[]): IdRule | undefined {
  if (type === "RunAsAny") return undefined;
  if (type !== "MustRunAs") throw unknownStrategy(field, type);
  return new IdRule(ranges?.length ? ranges.map(({ min, max }) => ({ min: min ?? 0, max: max ?? 0 })) : allotted());
}

/** Of the namespace's groups, only the very first may own a pod's volumes. */
export function fsGroupRule(strategy: GroupStrategy, allocation: Allocation): IdRule | undefined {
  return groupRule("fsGroup", strategy, () => {
    const { first } = new IdRule(allocation.groups());
    return [{ min: first, max: first }];
  });
}

export function supplementalGroupsRule(strategy: GroupStrategy, allocation: Allocation): IdRule | undefined {
  return groupRule("supplementalGroups", strategy, () => allocation.groups());
}
