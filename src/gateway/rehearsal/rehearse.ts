// Until V8 has compiled them, the front and the workers are several times as slow, and the compiler competes with them.
// So a replica first sends itself made-up reviews, through a front of its own that reaches nothing but the understudies.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Registry } from "prom-client";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import { pause } from "../../base/retry.ts";
import type { ServingCertificate } from "../../certs/types.ts";
import { ReviewMetrics } from "../../telemetry/review-metrics.ts";
import { Front } from "../front/front.ts";
import { createTargets } from "../front/target.ts";
import { MAIN_LANE } from "../pool/lanes.ts";
import type { Pool } from "../pool/pool.ts";
import { RouteBit } from "../pool/route-ids.ts";
import { LOOPBACK, prompt } from "./prompter.ts";

/** Each sets the stage anew, so that the first real review is not the first to find it new. */
const ROUNDS_PER_WORKER = 8;
const LOOK_MS = 25;

const find = (path: string) => ({ route: RouteBit.isRehearsal | (path === "/validate" ? RouteBit.validates : 0) });

async function playRound(round: number, pool: Pool, certificate: ServingCertificate, signal: AbortSignal) {
  const metrics = (pool.batches = new ReviewMetrics(new Registry()));
  const front = new Front({
    maxBodyBytes: 1 << 20,
    maxUploadBytes: 16 << 20,
    maxConnections: 64,
    clientCa: undefined,
    trustsAll: true,
    verify: () => false,
    metrics,
  });
  front.backend = { pool, hasWriters: false, holds: () => true, targetOf: createTargets({ find }) };
  front.setCertificate(certificate);
  await Promise.all(pool.crew.in(MAIN_LANE).map(({ worker }) => worker.stageRehearsal()));
  try {
    await once(front.server.listen(0, LOOPBACK), "listening");
    return await prompt((front.server.address() as AddressInfo).port, round, signal);
  } finally {
    await front.close(0);
  }
}

async function isCompiling(): Promise<boolean> {
  const before = process.cpuUsage();
  await sleep(LOOK_MS);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000 > LOOK_MS / 4;
}

/** Resolves to the number of reviews that were admitted. It ends early when the signal aborts. */
async function rehearse(pool: Pool, certificate: ServingCertificate, signal: AbortSignal): Promise<number> {
  let admitted = 0;
  const rounds = ROUNDS_PER_WORKER * pool.crew.available(MAIN_LANE);
  for (let round = 0; round < rounds && !signal.aborted; round++)
    admitted += await playRound(round, pool, certificate, signal);
  while (!signal.aborted && (await isCompiling()));
  return admitted;
}

export interface WarmUp {
  readonly pool: Pool;
  readonly certificate: ServingCertificate;
  /** At most. */
  readonly seconds: number;
  readonly log: Logger;
  /** The process is ending. */
  readonly signal: AbortSignal;
}

/** Never rejects: a replica that fails at it is only slower at first. */
export async function warmUp({ pool, certificate, seconds, log, signal }: WarmUp): Promise<void> {
  const { batches } = pool;
  const over = new AbortController();
  const late = pause(seconds * 1000, signal).then(() => over.abort());
  const rehearsed = rehearse(pool, certificate, over.signal).then(
    (admitted) => log.debug({ admitted }, "warmed up on made-up reviews"),
    (error: unknown) => signal.aborted || log.warn({ cause: messageOf(error) }, "the warm-up failed"),
  );
  await Promise.race([rehearsed, late]);
  pool.batches = batches;
}
