// authorization.openshift.io/ValidateRoleBindingRestriction: a restriction admits one kind of subject, and some of them.
import { shape } from "../../../sdk/index.ts";
import { labelSelector, selectorFaults } from "../../../sdk/kube.ts";
import { each, fault } from "./faults.ts";
import { validator } from "./validator.ts";

const labels = shape.list(labelSelector);
const serviceaccounts = shape.list(shape.object({ name: shape.string, namespace: shape.string }));

const restrictions = shape.object({
  userrestriction: shape.object({ users: shape.strings, groups: shape.strings, labels }),
  grouprestriction: shape.object({ groups: shape.strings, labels }),
  serviceaccountrestriction: shape.object({ serviceaccounts, namespaces: shape.strings }),
});

const KINDS = [
  { kind: "userrestriction", lists: ["users", "groups", "labels"] },
  { kind: "grouprestriction", lists: ["groups", "labels"] },
  { kind: "serviceaccountrestriction", lists: ["serviceaccounts", "namespaces"] },
] as const;

export default validator(
  "authorization.openshift.io",
  "rolebindingrestrictions",
  shape.object({ spec: restrictions }),
  {
    *faults({ spec }) {
      const given = KINDS.filter(({ kind }) => spec?.[kind]);
      if (given.length === 0) {
        yield fault("spec.userrestriction", "is required, or else grouprestriction or serviceaccountrestriction");
      }
      for (const { kind, lists } of given) {
        const first = given[0]?.kind;
        if (kind !== first) yield fault(`spec.${kind}`, `must not stand beside ${first}`);
        const entries: Partial<Record<string, readonly unknown[] | null>> = spec?.[kind] ?? {};
        const [main, ...others] = lists;
        if (!lists.some((list) => entries[list]?.length)) {
          yield fault(`spec.${kind}.${main}`, `needs an entry, or else ${others.join(" or ")} does`);
        }
      }
      for (const kind of ["userrestriction", "grouprestriction"] as const) {
        yield* each(`spec.${kind}.labels`, spec?.[kind]?.labels, (field, selector) => selectorFaults(selector, field));
      }
    },
  },
);
