// The policies of a namespace: built when the snapshot changes, and awaited while it lacks what they need.
import { namespaces, Refusal, type Cluster, type Context, type Read, type StoredObject } from "../../../sdk/index.ts";
import { Allocation, Unusable } from "./allocation.ts";
import { SCC_GROUP, SCC_RESOURCE } from "./constraints.ts";
import { buildPolicy, type Policy } from "./policy.ts";
import { byRank } from "./ranking.ts";

const sccs: Read = { apiVersion: `${SCC_GROUP}/v1`, kind: "SecurityContextConstraints", resource: SCC_RESOURCE };

export const sccReads = { sccs, namespaces };

export type SccContext = Context<typeof sccReads>;

/** While one of these is absent the set is taken to be incomplete, and a pod could get a laxer SCC than its due. */
const STANDARD_SCCS = [
  "anyuid",
  "hostaccess",
  "hostmount-anyuid",
  "hostnetwork",
  "hostnetwork-v2",
  "nonroot",
  "nonroot-v2",
  "privileged",
  "restricted",
  "restricted-v2",
];

const MAX_WAIT_MS = 2000;

export interface Policies {
  /** In the order in which they are tried. */
  readonly ranked: readonly Policy[];
  /** Why each of the other SCCs cannot be applied, by its name. */
  readonly unusable: ReadonlyMap<string, string>;
}

/** The policies, or what they still wait for. */
type Readiness = Policies | string;

function policiesIn(stored: readonly StoredObject[], namespace: StoredObject): Readiness {
  const absent = STANDARD_SCCS.filter((name) => !stored.some(({ metadata }) => metadata.name === name));
  if (absent.length > 0) return `the cluster lacks standard SecurityContextConstraints: ${absent.join(", ")}`;
  const allocation = new Allocation(namespace);
  const missing = allocation.missing();
  if (missing.length > 0) return `namespace ${allocation.namespace} lacks the annotation ${missing.join(" and ")}`;

  const ranked: Policy[] = [];
  const unusable = new Map<string, string>();
  for (const scc of stored) {
    try {
      ranked.push(buildPolicy(scc, allocation));
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      unusable.set(scc.metadata.name, error.message);
    }
  }
  return { ranked: ranked.sort(byRank), unusable };
}

/** `undefined` if the snapshot has no such namespace. */
function fromSnapshot(cluster: Cluster<typeof sccReads>, name: string): Readiness | undefined {
  const namespace = cluster.namespaces.get(name);
  return namespace && policiesIn(cluster.sccs.list(), namespace);
}

async function awaitPolicies(context: SccContext, name: string, known: Readiness | undefined): Promise<Policies> {
  let latest = known;
  if (latest === undefined) {
    const namespace = await context.cluster.namespaces.fetch(name);
    if (!namespace) throw new Refusal(`namespace ${JSON.stringify(name)} does not exist`);
    latest = policiesIn(context.cluster.sccs.list(), namespace);
  }
  if (typeof latest === "object") return latest;

  let lack = latest;
  const probe = () => {
    const readiness = context.derive(fromSnapshot, name);
    if (typeof readiness !== "string") return readiness;
    lack = readiness;
    return undefined;
  };
  // Half of the time left stays for access reviews, and for a refusal that names the cause.
  const policies = await context.waitFor(probe, Math.min(MAX_WAIT_MS, context.remainingMs / 2));
  if (policies) return policies;
  context.report(`pods are refused: ${lack}`);
  throw new Refusal(lack);
}

export function policiesOf(context: SccContext, namespace: string): Policies | Promise<Policies> {
  const known = context.derive(fromSnapshot, namespace);
  return typeof known === "object" ? known : awaitPolicies(context, namespace, known);
}

/** One SCC that cannot be applied stops them all: skipping it could give the pod a laxer one. */
function refuseUnusable(context: SccContext, unusable: Iterable<[string, string]>): never {
  const namesByCause = new Map<string, string[]>();
  for (const [name, cause] of unusable) namesByCause.set(cause, [...(namesByCause.get(cause) ?? []), name]);
  const messages = [...namesByCause].map(([cause, names]) => `SCC ${names.join(", ")} cannot be applied: ${cause}`);
  for (const message of messages) context.report(`pods are refused: ${message}`);
  throw new Refusal(messages.join("; "));
}

/** The policies that may admit a pod: the one that it requires, or else all. */
export function candidates(context: SccContext, { ranked, unusable }: Policies, required: string): readonly Policy[] {
  if (!required) return unusable.size === 0 ? ranked : refuseUnusable(context, unusable);
  const policy = ranked.find(({ name }) => name === required);
  if (policy) return [policy];
  const cause = unusable.get(required);
  if (cause !== undefined) refuseUnusable(context, [[required, cause]]);
  throw new Refusal(`the pod requires the SCC ${JSON.stringify(required)}, which does not exist`);
}
