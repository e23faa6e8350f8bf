// A block is first claimed in the ledger, against its resource version, and only then written to its namespace. So of
// two allocators only one can claim it, and whichever comes next finishes the claims of one that stopped half-way.
import { isApiError, namespaces } from "../../../sdk/index.ts";
import type { ClusterContext, Read, StoredObject, Write } from "../../../sdk/index.ts";
import { MCS, SUPPLEMENTAL_GROUPS, UID_RANGE } from "../scc/allocation.ts";
import { annotationsOf, freeBlocks } from "./free-blocks.ts";
import { annotated, LEDGER_NAMESPACE, readLedger, withLedger, type Claim, type Ledger } from "./ledger.ts";
import type { Pool } from "./pool.ts";

/** New claims in one pass, and open ones in all. The latter keeps the ledger under half of an annotation's 256 KiB. */
const BATCH = 25;
const MAX_CLAIMS = 500;

const lacksRanges = ({ metadata: { annotations } }: StoredObject) =>
  annotations?.[UID_RANGE] == null || annotations[MCS] == null;

const indexed: Read = { ...namespaces, indexes: { ranges: (it) => (lacksRanges(it) ? ["lacking"] : []) } };

export const reads = { namespaces: indexed };
export const writes = {
  namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces", verbs: ["patch"] } satisfies Write,
};

type Allocator = ClusterContext<typeof reads, typeof writes>;

export const isAnyWaiting = ({ cluster }: Allocator) => cluster.namespaces.byIndex("ranges", "lacking").length > 0;

const uidOf = ({ metadata }: StoredObject) => metadata.uid ?? "";

/**
 * On the first way through the pool, `next` alone keeps blocks apart, so the snapshot will do, with the claimants that
 * it has not seen. After that only a list made after the ledger was read shows what is free.
 */
async function namespacesFor({ cluster }: Allocator, ledger: Ledger | undefined): Promise<StoredObject[]> {
  if (!ledger || ledger.wrapped) return cluster.namespaces.fetchList();
  const known = cluster.namespaces.list();
  const uids = new Set(known.map(uidOf));
  const unseen = ledger.claims.filter(({ uid }) => !uids.has(uid));
  const fetched = await Promise.all(unseen.map(({ name }) => cluster.namespaces.fetch(name)));
  return [...known, ...fetched.flatMap((it) => (it && !uids.has(uidOf(it)) ? it : []))];
}

/** The ledger without settled claims and with new ones, and the namespaces for which the pool had nothing left. */
function plan(pool: Pool, all: readonly StoredObject[], ledger: Ledger = { next: 0, wrapped: false, claims: [] }) {
  const waiting = new Map(all.filter(lacksRanges).map((it) => [uidOf(it), it.metadata.name]));
  const claims = ledger.claims.filter(({ uid }) => waiting.delete(uid));
  const wanted = [...waiting].slice(0, Math.min(BATCH, Math.max(0, MAX_CLAIMS - claims.length)));
  const inUse = [...all.map(({ metadata }) => metadata.annotations ?? {}), ...claims.map(annotationsOf)];
  const free = freeBlocks(pool, ledger.next, inUse);
  let { next } = ledger;
  for (const [at, [uid, name]] of wanted.entries()) {
    const block = free.next();
    if (block.done) {
      const unserved = ledger.next === 0 ? wanted.slice(at).map(([, left]) => left) : [];
      return { ledger: { next: 0, wrapped: true, claims }, unserved };
    }
    claims.push({ name, uid, ...block.value });
    next = block.value.first + block.value.size;
  }
  return { ledger: { next, wrapped: ledger.wrapped, claims }, unserved: [] };
}

async function settle(context: Allocator, claim: Claim): Promise<void> {
  const namespace = await context.cluster.namespaces.fetch(claim.name);
  if (!namespace || uidOf(namespace) !== claim.uid || !lacksRanges(namespace)) return;
  const present = namespace.metadata.annotations ?? {};
  // Without groups of its own, a namespace's user ids stand in for them. That must stay so.
  const isKept = (key: string) => present[key] != null || (key === SUPPLEMENTAL_GROUPS && present[UID_RANGE] != null);
  const missing = Object.entries(annotationsOf(claim)).filter(([key]) => !isKept(key));
  await context.write.namespaces.patch(annotated(namespace, Object.fromEntries(missing)));
}

/** One pass. It throws if another writer got to the ledger first. */
export async function allocate(context: Allocator, pool: Pool): Promise<void> {
  const holder = await context.cluster.namespaces.fetch(LEDGER_NAMESPACE);
  if (!holder) throw new Error(`namespace ${LEDGER_NAMESPACE}, which records the allotted ranges, does not exist`);
  const before = readLedger(holder);
  const { ledger, unserved } = plan(pool, await namespacesFor(context, before), before);
  if (JSON.stringify(ledger) !== JSON.stringify(before)) {
    await context.write.namespaces.patch(withLedger(holder, ledger));
  }
  if (unserved.length > 0) {
    context.report(
      `all ${pool.blocks} blocks of ids are in use, so namespace ${unserved[0]} gets none and its pods are refused: ` +
        "widen uidAllocatorRange or mcsAllocatorRange, or delete namespaces",
    );
  }
  // A namespace that cannot be written keeps its claim for a later pass, and holds up no other.
  const failed = (name: string) => (error: unknown) => {
    if (!isApiError(error)) throw error;
    if (error.code !== 404 && error.code !== 409) context.report(`namespace ${name} gets no ranges: ${error.message}`);
  };
  await Promise.all(ledger.claims.map((claim) => settle(context, claim).catch(failed(claim.name))));
}
