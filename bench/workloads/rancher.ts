// A Rancher management cluster that grows by users. Each has four bindings, and each cluster has 25 users.
import type { StoredObject } from "../../src/kube/objects.ts";
import type { Case } from "../generator/case.ts";

const RBAC_GROUP = "rbac.authorization.k8s.io";
const GROUP = "management.cattle.io";
const USERS_PER_CLUSTER = 25;
export const BINDINGS_PER_USER = 4;

export type BindingKind = "ClusterRoleTemplateBinding" | "ProjectRoleTemplateBinding";

const object = (group: string, kind: string, name: string, namespace?: string, fields = {}): StoredObject => ({
  apiVersion: `${group}/${group === GROUP ? "v3" : "v1"}`,
  kind,
  metadata: { name, namespace },
  ...fields,
});

const rules = (family: string) =>
  Array.from({ length: 15 }, (_, at) => ({
    apiGroups: [`${family}-${at}.example.com`],
    resources: ["widgets", "widgets/status", "gadgets"],
    verbs: ["get", "list", "watch", "create", "update"],
  }));

function placeOf(user: number) {
  const clusterName = `c-${Math.floor(user / USERS_PER_CLUSTER)}`;
  return { userName: `u-${user}`, clusterName, backingNamespace: `${clusterName}-p-apps` };
}

function templateBinding(kind: BindingKind, user: number, name: string, roleTemplateName: string): StoredObject {
  const { clusterName, backingNamespace } = placeOf(user);
  const fields = { userName: name, roleTemplateName };
  return kind === "ClusterRoleTemplateBinding"
    ? object(GROUP, kind, name, clusterName, { ...fields, clusterName })
    : object(GROUP, kind, name, backingNamespace, { ...fields, projectName: `${clusterName}:p-apps` });
}

function objectsOf(user: number): StoredObject[] {
  const { userName, clusterName, backingNamespace } = placeOf(user);
  const grant = {
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "base" },
    subjects: [{ kind: "User", name: userName }],
  };
  const bindings = [
    templateBinding("ClusterRoleTemplateBinding", user, userName, "cluster-member"),
    templateBinding("ProjectRoleTemplateBinding", user, userName, "project-member"),
    object(RBAC_GROUP, "RoleBinding", userName, clusterName, grant),
    object(RBAC_GROUP, "ClusterRoleBinding", userName, undefined, grant),
  ];
  if (user % USERS_PER_CLUSTER > 0) return bindings;
  const project = object(GROUP, "Project", "p-apps", clusterName, {
    spec: { clusterName },
    status: { backingNamespace },
  });
  return [object(GROUP, "Cluster", clusterName), project, ...bindings];
}

export function rancherState(users: number): StoredObject[] {
  const templates = ["cluster", "project"].flatMap((context) => [
    object(GROUP, "RoleTemplate", `${context}-viewer`, undefined, { context, rules: rules(`${context}-view`) }),
    object(GROUP, "RoleTemplate", `${context}-member`, undefined, {
      context,
      rules: rules(`${context}-edit`),
      roleTemplateNames: [`${context}-viewer`],
    }),
  ]);
  return [
    object(RBAC_GROUP, "ClusterRole", "base", undefined, { rules: rules("base") }),
    ...templates,
    ...Array.from({ length: users }, (_, user) => objectsOf(user)).flat(),
  ];
}

/** A member adds a colleague. `team` is a group with no bindings, which makes the caller a new one to the gateway. */
export function bindingCase(kind: BindingKind, user: number, team: number): Case {
  const template = kind === "ClusterRoleTemplateBinding" ? "cluster-member" : "project-member";
  const binding = templateBinding(kind, user, "u-colleague", template);
  const request = {
    uid: "00000000-0000-4000-8000-000000000000",
    kind: { group: GROUP, version: "v3", kind },
    resource: { group: GROUP, version: "v3", resource: `${kind.toLowerCase()}s` },
    ...binding.metadata,
    operation: "CREATE",
    userInfo: { username: placeOf(user).userName, groups: [`team-${team}`, "system:authenticated"] },
    object: binding,
  };
  const review = { apiVersion: "admission.k8s.io/v1", kind: "AdmissionReview", request };
  return { name: kind, review, allowed: true };
}
