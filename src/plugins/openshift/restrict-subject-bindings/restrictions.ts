// Which subjects a namespace's RoleBindingRestrictions let in.
import { expectShape, Refusal, shape, type Cluster, type Read, type StoredObject } from "../../../sdk/index.ts";
import { labelSelector, matchesSelector, selectorFaults } from "../../../sdk/kube.ts";

const labels = shape.list(labelSelector);

const specShape = shape.object({
  userrestriction: shape.object({ users: shape.strings, groups: shape.strings, labels }),
  grouprestriction: shape.object({ groups: shape.strings, labels }),
  serviceaccountrestriction: shape.object({
    namespaces: shape.strings,
    serviceaccounts: shape.list(shape.object({ name: shape.string, namespace: shape.string })),
  }),
});

export type Restriction = shape.Infer<typeof specShape>;

export const subjectShape = shape.object({
  kind: shape.string,
  apiGroup: shape.string,
  name: shape.string,
  namespace: shape.string,
});

export type Subject = shape.Infer<typeof subjectShape>;

/** Listed live: in a stale snapshot a new restriction would be missing, which means "allow". */
const restrictions: Read = {
  apiVersion: "authorization.openshift.io/v1",
  kind: "RoleBindingRestriction",
  resource: "rolebindingrestrictions",
  watch: false,
  verbs: ["list"],
};

const apiVersion = "user.openshift.io/v1";
const users: Read = { apiVersion, kind: "User", resource: "users", watch: false, verbs: ["get"] };
const groups: Read = {
  apiVersion,
  kind: "Group",
  resource: "groups",
  fields: ["users"],
  indexes: { member: (group) => (shape.strings(group.users) ? [] : (group.users as string[])) },
};

export const reads = { restrictions, users, groups };

type Directory = Cluster<typeof reads>;

/** Of several kinds of restriction in one object, only the first counts. */
export function restrictionOf({ metadata, spec }: StoredObject): Restriction {
  const label = `RoleBindingRestriction ${metadata.name}: spec`;
  const { userrestriction, grouprestriction, serviceaccountrestriction } = expectShape(
    specShape,
    spec ?? {},
    label,
    403,
  );
  if (userrestriction) return { userrestriction };
  if (grouprestriction) return { grouprestriction };
  if (serviceaccountrestriction) return { serviceaccountrestriction };
  throw new Refusal(`${label} restricts no kind of subject, so no subject can be bound until it is fixed or deleted`);
}

type Selectors = shape.Infer<typeof labels>;

/** As in OpenShift, an invalid selector ends its list. */
function usable(selectors: Selectors): Selectors {
  const end = selectors.findIndex((selector) => selectorFaults(selector, "").length > 0);
  return end < 0 ? selectors : selectors.slice(0, end);
}

/** The object is read only if some selector could select it. */
async function isSelected(valid: Selectors, fetch: () => Promise<StoredObject | undefined>) {
  const object = valid.length > 0 ? await fetch() : undefined;
  return object !== undefined && valid.some((selector) => matchesSelector(selector, object.metadata.labels));
}

function allowsUser(all: readonly Restriction[], name: string, directory: Directory) {
  const rules = all.flatMap((it) => it.userrestriction ?? []);
  const isMember = (listed: readonly string[]) =>
    listed.length > 0 &&
    directory.groups.byIndex("member", name).some(({ metadata }) => listed.includes(metadata.name));
  if (rules.some((it) => it.users?.includes(name)) || isMember(rules.flatMap((it) => it.groups ?? []))) return true;
  const selectors = rules.flatMap((it) => usable(it.labels ?? []));
  return isSelected(selectors, () => directory.users.fetch(name));
}

function allowsGroup(all: readonly Restriction[], name: string, directory: Directory) {
  const rules = all.flatMap((it) => it.grouprestriction ?? []);
  const selectors = rules.flatMap((it) => usable(it.labels ?? []));
  return rules.some((it) => it.groups?.includes(name)) || isSelected(selectors, () => directory.groups.fetch(name));
}

function allowsAccount(all: readonly Restriction[], subject: Subject, home: string): boolean {
  const namespace = subject.namespace || home;
  return all.some(
    ({ serviceaccountrestriction: rule }) =>
      rule?.namespaces?.includes(namespace) ||
      rule?.serviceaccounts?.some((it) => it.name === subject.name && (it.namespace || home) === namespace),
  );
}

/** `home` is the binding's namespace. */
export async function allows(all: readonly Restriction[], subject: Subject, home: string, directory: Directory) {
  if (subject.kind === "User") return allowsUser(all, subject.name ?? "", directory);
  if (subject.kind === "Group") return allowsGroup(all, subject.name ?? "", directory);
  return subject.kind === "ServiceAccount" && allowsAccount(all, subject, home);
}
