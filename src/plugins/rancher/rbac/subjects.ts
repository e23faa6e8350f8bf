// Whom a Rancher binding is for.
import { shape, type UserInfo } from "../../../sdk/index.ts";
import { invalid } from "./checks.ts";

export const subjectFields = {
  userName: shape.string,
  userPrincipalName: shape.string,
  groupName: shape.string,
  groupPrincipalName: shape.string,
};

type SubjectField = keyof typeof subjectFields | "serviceAccount";
type Subjects = Partial<Record<SubjectField, string | null>>;

/** The kinds of subject that a binding may have, each as the fields that can name it. */
export type SubjectKinds = readonly (readonly SubjectField[])[];

export const USER: readonly SubjectField[] = ["userName", "userPrincipalName"];
export const GROUP: readonly SubjectField[] = ["groupName", "groupPrincipalName"];

/** Names may hold any character, so plain joining could spell one holder's key from another's parts. */
const keyOf = (scope: string, kind: "user" | "group", name: string) => JSON.stringify([scope, kind, name]);

/** The index key of whoever holds a binding's rules in `scope`. A user's principal alone matches no caller. */
export function holderKeys({ userName, groupName, groupPrincipalName }: Subjects, scope: string): string[] {
  if (userName) return [keyOf(scope, "user", userName)];
  const group = groupName || groupPrincipalName;
  return group ? [keyOf(scope, "group", group)] : [];
}

export function callerKeys({ username = "", groups = [] }: UserInfo, scope: string): string[] {
  return [keyOf(scope, "user", username), ...groups.map((group) => keyOf(scope, "group", group))];
}

const countSubjects = (binding: Subjects, kinds: SubjectKinds) =>
  kinds.filter((fields) => fields.some((field) => binding[field])).length;

const notOneSubject = (kinds: SubjectKinds) =>
  invalid(kinds.map((fields) => fields.join("/")).join(", "), "a binding must have exactly one of these subjects");

export function checkOneSubject(binding: Subjects, kinds: SubjectKinds): void {
  if (countSubjects(binding, kinds) !== 1) throw notOneSubject(kinds);
}

/** Rancher fills in a subject's other names later. A stored binding with two subjects passes, so that it can be removed. */
export function checkSubjectKept(binding: Subjects, old: Subjects, kinds: SubjectKinds): void {
  for (const field of kinds.flat()) {
    if (old[field] && old[field] !== binding[field]) throw invalid(field, "is immutable once it is set");
  }
  if (countSubjects(binding, kinds) > Math.max(1, countSubjects(old, kinds))) throw notOneSubject(kinds);
}

/** Of the template bindings stored with two subjects, one with both these names is good only for removal. */
export function checkNotUserAndGroup(
  binding: Subjects & { metadata?: { deletionTimestamp?: string | null } | null },
): void {
  if (binding.userName && binding.groupName && !binding.metadata?.deletionTimestamp) throw notOneSubject([USER, GROUP]);
}
