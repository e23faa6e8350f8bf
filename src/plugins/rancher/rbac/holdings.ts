// The rules that a caller holds. They are found by index, so their cost does not grow with the cluster's bindings.
import {
  rulesHeldBy,
  type Cluster,
  type PolicyRule,
  type RbacCluster,
  type UserInfo,
  type View,
} from "../../../sdk/index.ts";
import { RuleCover, type Gap } from "./rule-cover.ts";
import { flattenStored, type templateReads } from "./flatten.ts";
import type { ClusterBinding, clusterBindings, projectBindings, Stored } from "./kinds.ts";
import { callerKeys } from "./subjects.ts";

function describe({ rule, undecided }: Gap): string {
  if (undecided) return "rules that are too intricate to compare with theirs: split them";
  const { verbs, apiGroups, resources, resourceNames, nonResourceURLs } = rule;
  const group = apiGroups?.[0] ? ` of the API group ${apiGroups[0]}` : "";
  const name = resourceNames ? ` named ${resourceNames[0]}` : "";
  return `a permission that they do not hold: ${verbs?.[0]} on ${(resources ?? nonResourceURLs)?.[0]}${group}${name}`;
}

export class Holdings {
  readonly #cover: RuleCover;
  /** Stored and derived rules keep their identity, so a repeated question is not worked out again. */
  readonly #answers = new WeakMap<readonly PolicyRule[], { lack: string | undefined }>();

  constructor(rules: readonly PolicyRule[]) {
    this.#cover = new RuleCover(rules);
  }

  /** Words for what `wanted` has beyond these rules, if it has anything. */
  lack(wanted: readonly PolicyRule[] | null | undefined): string | undefined {
    if (!wanted?.length) return undefined;
    let answer = this.#answers.get(wanted);
    if (!answer) {
      const gap = this.#cover.firstGap(wanted);
      this.#answers.set(wanted, (answer = { lack: gap && describe(gap) }));
    }
    return answer.lack;
  }
}

export const cannotGrant = ({ username }: UserInfo, lack: string) => `the user ${username} may not grant ${lack}`;

interface Holder extends UserInfo {
  /** Whose RoleBindings count, beside the ClusterRoleBindings. */
  namespace?: string;
  /** The cluster, or the `cluster:project`, whose template bindings count. */
  scope?: string;
}

/** The key for `derive` with any of the `held…` builders. */
export const holderKey = ({ username, groups }: UserInfo, namespace?: string, scope?: string) =>
  JSON.stringify({ username, groups, namespace, scope } satisfies Holder);

export const parseHolder = (key: string) => JSON.parse(key) as Holder;

export function heldThroughRbac(cluster: RbacCluster, key: string): Holdings {
  const holder = parseHolder(key);
  return new Holdings(rulesHeldBy(cluster, holder, holder.namespace).rules);
}

type BindingCluster = RbacCluster & Cluster<typeof templateReads>;

/** A binding whose template does not flatten gives nothing. */
function heldWith(cluster: BindingCluster, bindings: View<Stored<ClusterBinding>>, key: string): Holdings {
  const holder = parseHolder(key);
  const bound = callerKeys(holder, holder.scope ?? "").flatMap((caller) => bindings.byIndex("holder", caller));
  const templates = new Set(bound.map(({ roleTemplateName }) => roleTemplateName ?? ""));
  return new Holdings([
    ...rulesHeldBy(cluster, holder, holder.namespace).rules,
    ...[...templates].flatMap((name) => flattenStored(cluster, name) ?? []),
  ]);
}

export const heldInCluster = (
  cluster: BindingCluster & Cluster<{ clusterBindings: typeof clusterBindings }>,
  key: string,
) => heldWith(cluster, cluster.clusterBindings, key);

export const heldInProject = (
  cluster: BindingCluster & Cluster<{ projectBindings: typeof projectBindings }>,
  key: string,
) => heldWith(cluster, cluster.projectBindings, key);
