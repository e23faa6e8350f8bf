// The allocator's record. It is an annotation of kube-system, which every cluster has and none can delete, so it needs
// no CRD and no right beyond patching namespaces.
import * as z from "zod";
import type { StoredObject } from "../../../sdk/index.ts";

export const LEDGER_NAMESPACE = "kube-system";
const LEDGER = "sluice.internal/namespace-ranges";

const ledgerSchema = z.object({
  /** The id at which the search for free blocks goes on. */
  next: z.int(),
  /** The search has been through the pool once, so blocks after `next` may have been given out before. */
  wrapped: z.boolean(),
  /** Blocks promised to namespaces that may not carry them yet. */
  claims: z.array(z.object({ name: z.string(), uid: z.string(), first: z.int(), size: z.int(), level: z.string() })),
});

export type Ledger = z.infer<typeof ledgerSchema>;

export type Claim = Ledger["claims"][number];

/** `undefined` if it is absent or damaged. The namespaces' own annotations are enough to start a new one. */
export function readLedger({ metadata }: StoredObject): Ledger | undefined {
  try {
    return ledgerSchema.parse(JSON.parse(metadata.annotations?.[LEDGER] ?? ""));
  } catch {
    return undefined;
  }
}

/** A patch that fails with 409 if the namespace has changed since it was read. */
export function annotated({ metadata }: StoredObject, annotations: Record<string, string>): StoredObject {
  return { metadata: { name: metadata.name, resourceVersion: metadata.resourceVersion, annotations } };
}

export const withLedger = (holder: StoredObject, ledger: Ledger) =>
  annotated(holder, { [LEDGER]: JSON.stringify(ledger) });
