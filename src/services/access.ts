// Answers `can`, from the snapshot's RBAC or from the API server.
import { rbacReads, rulesHeldBy, type RbacCluster } from "../sdk/common-reads.ts";
import type { Access } from "../sdk/context.ts";
import { nowMs } from "../base/clock.ts";
import type { UserInfo } from "../kube/objects.ts";
import { MASTERS_GROUP, ruleAllows, type Action, type PolicyRule } from "../kube/rbac.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import type { ClusterCalls } from "./cluster-calls.ts";
import { Identities } from "./identities.ts";
import { createViews } from "./views.ts";

/** As long as Kubernetes' own delegating servers keep an answer. */
const ANSWER_TTL_MS = 10_000;
/** Our watch can be ahead of the API server's authorizer. For this long after a change, an answer that RBAC contradicts is not kept. */
const SETTLING_MS = 2000;
const MAX_ANSWERS = 256;

interface Answer {
  allowed: boolean | Promise<boolean>;
  expiresMs: number;
}

/** What one user may do in one namespace. It is a derived value, so a change to that user's RBAC drops its answers. */
interface Grants {
  readonly user: UserInfo;
  readonly rules: readonly PolicyRule[];
  readonly builtMs: number;
  readonly answers: Map<string, Answer>;
}

function buildGrants(cluster: RbacCluster, key: string): Grants {
  const [namespace, user] = JSON.parse(key) as [string, UserInfo];
  return { user, rules: rulesHeldBy(cluster, user, namespace).rules, builtMs: nowMs(), answers: new Map() };
}

const frozenKeys = new WeakMap<Action, string>();

function keyOf(action: Action): string {
  let key = frozenKeys.get(action);
  if (key === undefined) {
    const { verb, group, version, resource, subresource, name, path, fieldSelector, labelSelector } = action;
    key = JSON.stringify([verb, group, version, resource, subresource, name, path, fieldSelector, labelSelector]);
    if (Object.isFrozen(action)) frozenKeys.set(action, key);
  }
  return key;
}

function byRbac({ user, rules }: Grants, action: Action): boolean {
  return (user.groups?.includes(MASTERS_GROUP) ?? false) || rules.some((rule) => ruleAllows(rule, action));
}

function remember({ answers }: Grants, action: Action, answer: Answer): Answer {
  if (answers.size >= MAX_ANSWERS) answers.clear();
  answers.set(keyOf(action), answer);
  return answer;
}

/** Concurrent questions share the one call that the first of them makes. */
function askServer(grants: Grants, action: Action, calls: ClusterCalls): Promise<boolean> {
  const askedMs = nowMs();
  const pending = calls.reviewAccess(grants.user, action).then(
    (allowed) => {
      const doubtful = askedMs - grants.builtMs < SETTLING_MS && allowed !== byRbac(grants, action);
      Object.assign(answer, { allowed, expiresMs: doubtful ? 0 : askedMs + ANSWER_TTL_MS });
      return allowed;
    },
    (error: unknown) => {
      answer.expiresMs = 0;
      throw error;
    },
  );
  const answer = remember(grants, action, { allowed: pending, expiresMs: askedMs + ANSWER_TTL_MS });
  return pending;
}

export function createAccess(
  reader: SnapshotReader,
  calls: ClusterCalls,
  askApiServer: boolean,
): (user: UserInfo) => Access {
  const derive = reader.dependencies.createMemo(createViews(rbacReads, reader, calls));
  const identities = new Identities(askApiServer);
  return (user) => {
    const identity = identities.of(user);
    const grantsIn = (namespace = "") => derive(buildGrants, identity.keyIn(namespace));
    const cached = (grants: Grants, action: Action) => {
      const answer = grants.answers.get(keyOf(action));
      if (askApiServer) return answer && answer.expiresMs > nowMs() ? answer.allowed : undefined;
      return (answer ?? remember(grants, action, { allowed: byRbac(grants, action), expiresMs: Infinity })).allowed;
    };
    return {
      known(action) {
        const allowed = cached(grantsIn(action.namespace), action);
        return typeof allowed === "boolean" ? allowed : undefined;
      },
      async can(action) {
        const grants = grantsIn(action.namespace);
        return cached(grants, action) ?? askServer(grants, action, calls);
      },
    };
  };
}
