import { boundRole, rbacReads, type RbacCluster } from "../../sdk/common-reads.ts";
import { qualifiedName } from "../../kube/objects.ts";
import { MASTERS_GROUP, ruleAllows, type Action, type RoleBinding, type Subject } from "../../kube/rbac.ts";
import type { AccessFlags } from "./flags.ts";
import { printJson, printTable } from "./output.ts";
import { inWords, questionOf, type Arguments } from "./question.ts";
import { checkRbacObjects } from "./rbac-objects.ts";
import { readCluster } from "./read-cluster.ts";

type Named = Pick<Subject, "kind" | "name" | "namespace">;

/** Only the API server's built-in group has neither binding nor role. */
interface Grant {
  readonly subject: Named;
  readonly binding?: Named;
  readonly role?: Named;
}

/** A service account without a namespace is the binding's, and in a ClusterRoleBinding it is nobody. */
function subjectsOf({ subjects, metadata }: RoleBinding): Named[] {
  return (subjects ?? []).flatMap(({ kind, name, namespace }): Named[] => {
    if (!name) return [];
    if (kind === "User" || kind === "Group") return [{ kind, name }];
    const home = namespace || metadata.namespace;
    return kind === "ServiceAccount" && home ? [{ kind, name, namespace: home }] : [];
  });
}

const orderOf = ({ subject }: Grant) => `${subject.kind} ${qualifiedName(subject.name, subject.namespace)}`;

function grantsFor(cluster: RbacCluster, question: Action): Grant[] {
  const { namespace } = question;
  const grants: Grant[] = [{ subject: { kind: "Group", name: MASTERS_GROUP } }];
  const bindings = {
    ClusterRoleBinding: cluster.clusterRoleBindings.list(),
    RoleBinding: namespace ? cluster.roleBindings.list(namespace) : [],
  };
  for (const [kind, ofKind] of Object.entries(bindings)) {
    for (const it of ofKind) {
      if (!boundRole(cluster, it)?.rules?.some((rule) => ruleAllows(rule, question))) continue;
      const binding = { kind, name: it.metadata.name, namespace: it.metadata.namespace };
      const role = { kind: it.roleRef.kind, name: it.roleRef.name };
      for (const subject of subjectsOf(it)) grants.push({ subject, binding, role });
    }
  }
  return grants.sort((left, right) => Number(orderOf(left) > orderOf(right)) - Number(orderOf(left) < orderOf(right)));
}

function rowOf({ subject, binding, role }: Grant): string[] {
  const cell = (it: Named | undefined) => (it ? `${it.kind}/${it.name}` : "<built-in>");
  return [subject.kind, qualifiedName(subject.name, subject.namespace), cell(binding), cell(role)];
}

export function runWhoCan(typed: Arguments, flags: AccessFlags): Promise<void> {
  return readCluster(flags, rbacReads, async (cluster, source) => {
    checkRbacObjects(cluster);
    const action = await questionOf(typed, cluster, source);
    const grants = grantsFor(cluster, action);
    if (flags.output === "json") return printJson({ action, grants });
    console.error(`Who can ${inWords(action)}:`);
    printTable(["KIND", "SUBJECT", "BINDING", "ROLE"], grants.map(rowOf));
  });
}
