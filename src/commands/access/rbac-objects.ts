import type { RbacCluster } from "../../sdk/common-reads.ts";
import { InputError } from "../../base/errors.ts";
import { qualifiedName } from "../../kube/objects.ts";
import { policyRuleShape } from "../../kube/rbac.ts";
import * as shape from "../../kube/shape.ts";

const { string } = shape;

const rbacObject = shape.object({
  rules: shape.list(policyRuleShape),
  subjects: shape.list(shape.object({ kind: string, name: string, namespace: string })),
  roleRef: shape.object({ kind: string, name: string }),
});

/** An API server checks these itself. A state's files are written by hand, and a slip there must not hide a grant. */
export function checkRbacObjects({ roles, clusterRoles, roleBindings, clusterRoleBindings }: RbacCluster): void {
  const views = {
    Role: roles,
    ClusterRole: clusterRoles,
    RoleBinding: roleBindings,
    ClusterRoleBinding: clusterRoleBindings,
  };
  for (const [kind, view] of Object.entries(views)) {
    for (const object of view.list()) {
      const lacksRole = kind.endsWith("Binding") && !object.roleRef;
      const fault = lacksRole ? { path: ".roleRef", expected: "set" } : rbacObject(object);
      if (!fault) continue;
      const name = JSON.stringify(qualifiedName(object.metadata.name, object.metadata.namespace));
      throw new InputError(`${kind} ${name}: ${fault.path.slice(1)} must be ${fault.expected}`);
    }
  }
}
