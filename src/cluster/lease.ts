import type { Permission } from "../sdk/plugin.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import { claimLease, likelyLease, readLease, type Lease, type LeaseRef, type LeaseSpec } from "./lease-record.ts";

export interface LeaseOptions extends LeaseRef {
  identity: string;
  durationSeconds: number;
  /** Called on each win. It must end soon after its signal aborts; if it throws, the Lease is given up. */
  lead(this: void, signal: AbortSignal): Promise<void>;
  log: Logger;
  signal: AbortSignal;
}

const DEFAULT_LEASE_SECONDS = 15;

// As shares of the duration: 2 s and 10 s of 15.
const RETRY_SHARE = 2 / 15;
const RENEW_DEADLINE_SHARE = 2 / 3;

const MAX_TRIES = 4;
const RELEASE_TIMEOUT_MS = 2000;
const SUSPENDED = "sluice-suspended";

/** For a Role in the Lease's namespace. RBAC cannot name the object of a create. */
export function leasePermissions(name: string): Permission[] {
  const leases = { apiGroups: ["coordination.k8s.io"], resources: ["leases"] };
  return [
    { ...leases, verbs: ["get", "update"], resourceNames: [name] },
    { ...leases, verbs: ["create"] },
  ];
}

/** Clocks differ, so a hold runs from when this process saw the record change. */
function vacancyCheck(): (spec: LeaseSpec) => boolean {
  let seen = { record: "", at: 0 };
  return ({ holderIdentity, renewTime = "", leaseDurationSeconds = 0 }) => {
    const record = `${holderIdentity} ${renewTime}`;
    if (record !== seen.record) seen = { record, at: performance.now() };
    // A suspension that has run out must not delay a later installation.
    const heldMs = holderIdentity === SUSPENDED ? Date.now() - Date.parse(renewTime) : performance.now() - seen.at;
    return !holderIdentity || !(heldMs < leaseDurationSeconds * 1000);
  };
}

/** Campaigns until the signal aborts, then ends `lead`, releases the Lease and resolves. */
export async function holdLease(options: LeaseOptions): Promise<void> {
  const { identity, durationSeconds, lead, signal } = options;
  const log = options.log.child({ lease: `${options.namespace}/${options.name}` });
  const retryMs = durationSeconds * 1000 * RETRY_SHARE;
  const renewDeadlineMs = durationSeconds * 1000 * RENEW_DEADLINE_SHARE;
  const report = failureReporter(log, "cannot take or renew the Lease");
  const isVacant = vacancyCheck();
  let renewedAt = 0;
  let mayHold = false;

  async function attempt(signal: AbortSignal): Promise<"held" | "taken" | "unknown"> {
    const startedAt = performance.now();
    const call = { signal, timeoutMs: Math.ceil(renewDeadlineMs / 2) };
    try {
      // Every replica annotates the Lease, so a lost write need not mean a rival.
      for (let tries = 0; tries < MAX_TRIES; tries++) {
        const likely = tries === 0 ? likelyLease(options) : undefined;
        const lease = likely?.spec?.holderIdentity === identity ? likely : await readLease(options, call);
        if (lease?.spec && lease.spec.holderIdentity !== identity && !isVacant(lease.spec)) return "taken";
        mayHold = true;
        if (!(await claimLease(options, lease, identity, durationSeconds, call))) continue;
        renewedAt = startedAt;
        return "held";
      }
      return "unknown";
    } catch (error) {
      if (!signal.aborted) report(error);
      return "unknown";
    }
  }

  async function release(): Promise<void> {
    const call = { signal: AbortSignal.timeout(RELEASE_TIMEOUT_MS) };
    try {
      // A renewal that was cut off may still land, and win the first round.
      for (;;) {
        const lease = await readLease(options, call);
        if (lease?.spec?.holderIdentity !== identity || (await claimLease(options, lease, "", 1, call))) return;
      }
    } catch (error) {
      report(error);
    }
  }

  async function serveTerm(): Promise<void> {
    const term = new AbortController();
    const end = () => term.abort();
    const armDeadline = () => setTimeout(end, renewedAt + renewDeadlineMs - performance.now());
    let deadline = armDeadline();
    let failed = false;
    signal.addEventListener("abort", end);
    log.info("won the Lease");
    const leading = (async () => lead(term.signal))().catch((error: unknown) => {
      failed = !term.signal.aborted;
      if (failed) log.error({ err: error }, "the Lease holder's work failed");
      end();
    });
    while (!term.signal.aborted) {
      await pause(retryMs, term.signal);
      const outcome = term.signal.aborted ? "unknown" : await attempt(term.signal);
      if (outcome === "taken") end();
      if (outcome !== "held") continue;
      clearTimeout(deadline);
      deadline = armDeadline();
    }
    clearTimeout(deadline);
    signal.removeEventListener("abort", end);
    await leading;
    if (failed) await release();
    else if (!signal.aborted) log.warn("lost the Lease");
  }

  while (!signal.aborted) {
    if ((await attempt(signal)) === "held" && !signal.aborted) await serveTerm();
    await pause(retryMs * (1 + Math.random() / 4), signal);
  }
  if (mayHold) await release();
}

/** Takes the Lease from its holder and keeps every replica from it for a while. Resolves once the holder has stopped. */
export async function suspendLease(ref: LeaseRef, seconds: number): Promise<void> {
  let lease: Lease | undefined;
  do lease = await readLease(ref);
  while (!(await claimLease(ref, lease, SUSPENDED, seconds)));
  const { holderIdentity, leaseDurationSeconds = DEFAULT_LEASE_SECONDS } = lease?.spec ?? {};
  if (!holderIdentity) return;
  // By its renew deadline a holder has stopped, even one that can no longer reach the API server.
  const heldSeconds = holderIdentity === SUSPENDED ? DEFAULT_LEASE_SECONDS : leaseDurationSeconds;
  await pause(heldSeconds * 1000 * RENEW_DEADLINE_SHARE);
}
