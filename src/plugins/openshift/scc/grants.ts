// Who may use an SCC: those whom it lists, and those who hold the verb `use` on it in the pod's namespace.
import type { Access, UserInfo } from "../../../sdk/index.ts";
import { serviceAccountUsername } from "../../../sdk/kube.ts";
import { andThen } from "../and-then.ts";
import type { Pod } from "./pod.ts";
import type { SccContext } from "./policies.ts";
import type { Policy } from "./policy.ts";

export type SubjectType = "serviceaccount" | "user";

/** One whose grants count for a pod. */
export class Subject {
  #access: Access | undefined;

  constructor(
    readonly type: SubjectType,
    readonly user: UserInfo,
    private readonly context: SccContext,
  ) {}

  mayUse({ scc, use }: Policy): boolean | Promise<boolean> {
    const { username = "", groups } = this.user;
    if (scc.users.includes(username) || scc.groups.some((group) => groups?.includes(group))) return true;
    const access = (this.#access ??= this.context.access(this.user));
    return access.known(use) ?? access.can(use);
  }
}

/** The pod's service account, then the requester. The account is not counted as `system:authenticated`. */
export function subjectsOf(context: SccContext, pod: Pod, namespace: string, requester: UserInfo): Subject[] {
  const user = new Subject("user", requester, context);
  const name = pod.spec?.serviceAccountName || pod.spec?.serviceAccount;
  if (!name) return [user];
  const account = {
    username: serviceAccountUsername(namespace, name),
    groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`],
  };
  return [new Subject("serviceaccount", account, context), user];
}

/** The first subject that may use the policy. A later one is not asked about. */
export function firstGranted(
  subjects: readonly Subject[],
  policy: Policy,
  from = 0,
): Subject | undefined | Promise<Subject | undefined> {
  const subject = subjects[from];
  if (!subject) return undefined;
  return andThen(subject.mayUse(policy), (granted) => (granted ? subject : firstGranted(subjects, policy, from + 1)));
}
