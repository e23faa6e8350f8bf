// authorization.openshift.io/RestrictSubjectBindings: a namespace's restrictions say who may be given roles in it.
import { definePlugin, expectShape, shape } from "../../../sdk/index.ts";
import { qualifiedName } from "../../../sdk/kube.ts";
import { allows, reads, restrictionOf, subjectShape, type Subject } from "./restrictions.ts";

const bindingShape = shape.object({ subjects: shape.list(subjectShape) });

const subjectsOf = (binding: unknown, label: string) => expectShape(bindingShape, binding, label).subjects ?? [];

const keyOf = ({ kind, apiGroup, namespace, name }: Subject) =>
  JSON.stringify([kind, apiGroup ?? "", namespace ?? "", name]);

export default definePlugin({
  rules: [
    {
      apiGroups: ["rbac.authorization.k8s.io"],
      apiVersions: ["v1"],
      resources: ["rolebindings"],
      operations: ["CREATE", "UPDATE"],
    },
  ],
  reads,

  async validate({ namespace, object, oldObject }, context) {
    const kept = new Set(subjectsOf(oldObject ?? {}, "oldObject").map(keyOf));
    const added = subjectsOf(object, "object").filter((subject) => !kept.has(keyOf(subject)));
    if (!namespace || added.length === 0) return;
    const restrictions = (await context.cluster.restrictions.fetchList({ namespace })).map(restrictionOf);
    if (restrictions.length === 0) return;
    const refused: string[] = [];
    // One at a time, so that a long list of subjects cannot flood the API server.
    for (const subject of added) {
      context.signal.throwIfAborted();
      if (await allows(restrictions, subject, namespace, context.cluster)) continue;
      refused.push(`${subject.kind} ${JSON.stringify(qualifiedName(subject.name ?? "", subject.namespace ?? ""))}`);
    }
    if (refused.length === 0) return;
    context.deny(`no RoleBindingRestriction of namespace ${namespace} allows ${refused.join(", ")}`, {
      field: "subjects",
    });
  },
});
