// The kinds that the `kyverno` profile follows.
import { groupOf, type KindRef } from "../../kube/objects.ts";
import { pluralOf } from "../../kube/state-kinds.ts";
import { EXCEPTION, KYVERNO_GROUP as OBJECT_GROUP, LACKING_KINDS as LACKING } from "../../policies/kyverno/names.ts";

export { EXCEPTION, OBJECT_GROUP };

export interface FollowedKind extends Omit<KindRef, "apiVersion"> {
  readonly group: string;
}

const kindOf = (kind: string, group = OBJECT_GROUP): FollowedKind => ({ group, kind, resource: pluralOf(kind) });

export const POLICY_KINDS = ["ValidatingPolicy", "MutatingPolicy", "GeneratingPolicy"].flatMap((kind) => [
  kindOf(kind),
  kindOf(`Namespaced${kind}`),
]);

export const OBJECT_KINDS = [...POLICY_KINDS, kindOf(EXCEPTION)];

/** Sluice does not run these, and says so of each object. */
export const LACKING_KINDS = Object.entries(LACKING).flatMap(([group, kinds]) => kinds.map((it) => kindOf(it, group)));

export const FOLLOWED_KINDS = [...OBJECT_KINDS, ...LACKING_KINDS];

export const isAmong = (
  kinds: readonly FollowedKind[],
  { apiVersion = "", kind }: { apiVersion?: string; kind?: string },
) => kinds.some((it) => it.kind === kind && it.group === groupOf(apiVersion));
