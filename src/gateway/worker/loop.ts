// A worker's side of the pool: claim, judge, answer.
import { setImmediate as nextTurn } from "node:timers/promises";
import { connectCalls } from "../../base/calls.ts";
import { nowMs } from "../../base/clock.ts";
import { createLogger } from "../../base/log.ts";
import { errorLogger } from "../../engine/error-log.ts";
import { hasModules } from "../../plan/plan.ts";
import { Tap } from "../../recording/tap.ts";
import type { ClusterCalls } from "../../services/cluster-calls.ts";
import { SnapshotReader } from "../../snapshot/reader.ts";
import { countWait, rowOf, TIME_CELLS } from "../../telemetry/worker-tally.ts";
import { DecisionBudget } from "../decisions/budget.ts";
import { Activity } from "../pool/activity.ts";
import { SLEEP_MS, type FrontCalls, type WorkerCalls, type WorkerTask } from "../pool/protocol.ts";
import { QueueConsumer } from "../pool/queue-consumer.ts";
import { Retelling } from "../pool/retelling.ts";
import { RouteBit } from "../pool/route-ids.ts";
import { Blame } from "./blame.ts";
import { Briefings } from "./briefings.ts";
import { Job, type Turn } from "./job.ts";
import { Judge } from "./judge.ts";
import { MemoryGuard } from "./memory-guard.ts";
import { Outbox, type Ruling } from "./outbox.ts";
import { Marcher, Squad } from "./squad.ts";
import { stageRehearsal, type Stage } from "./stage.ts";
import { TenantMeter } from "./tenant-meter.ts";
import { cloneJson } from "../../kube/json.ts";

/** Finished answers leave once the queue is empty, or after this much work, or half the time that requests now wait. */
const FLUSH_MS = 0.6;
/** After this much, reviews that await something get their turn. */
const TURN_MS = 3;
/** For what a user's plugin gathers outside the loop. */
const MEMORY_CHECK_MS = 1000;

/** A part of a request may be a proxy, which cannot go to another thread. */
const copying = (calls: ClusterCalls): ClusterCalls => ({
  get: (...args) => calls.get(...args),
  list: (...args) => calls.list(...cloneJson(args)),
  write: (...args) => calls.write(...cloneJson(args)),
  reviewAccess: (...args) => calls.reviewAccess(...cloneJson(args)),
  discover: (group) => calls.discover(group),
  recall: calls.recall,
  remember: calls.remember,
});

/** Serves the queue until the front ends the thread. */
export async function serveQueue(task: WorkerTask): Promise<never> {
  const { id, isLive } = task;
  const log = createLogger(task.logLevel);
  const queue = new QueueConsumer(task.queue, id, task.lane);
  const activity = new Activity(task.activity);
  const guard = new MemoryGuard((bytes, suspect) => void front.bloated(bytes, suspect));
  const tenants = new TenantMeter((seat) => void front.costly.asEvent(seat));
  const blame = new Blame<Turn>(activity, (turn) => {
    guard.turnTo(turn?.seat?.link.origin === "module" ? turn.policy : undefined, turn?.job.claim.body.length);
    tenants.turnTo(turn);
  });
  const outbox = new Outbox(task.answers, queue.hatch);
  const desk = { queue, blame, outbox, decisions: new DecisionBudget(task.decisions), onError: errorLogger(log) };
  const reader = new SnapshotReader(task.snapshot, id);
  const calls = copying(connectCalls<ClusterCalls>(task.cluster, {}));
  const onReport = (plugin: string, message: string) => log.warn({ plugin }, message);
  const parts = { reader, calls, isLive, onReport };
  const briefings = new Briefings(id, parts, () => queue.planVersion);
  const judge = new Judge(desk, reader);
  const stages: Stage[] = [{ desk, judge, waits: rowOf(task.waits, TIME_CELLS, id), prepared: undefined }];
  const squad = new Squad(deliver);
  const retelling = new Retelling();
  let memoryChecks: NodeJS.Timeout | undefined;
  let isRetired = false;
  let awaiting = 0;
  let lastTurnMs = 0;
  let waitedMs = 0;

  const front = connectCalls<FrontCalls, WorkerCalls>(task.control, {
    prepare(told) {
      const briefing = retelling.restore(told);
      if (hasModules(briefing.plan.policies)) memoryChecks ??= setInterval(() => guard.check(nowMs()), MEMORY_CHECK_MS);
      return briefings.prepare(briefing).finally(() => (guard.limitBytes = told.heapMiB * 2 ** 20));
    },
    async stageRehearsal() {
      if (briefings.inForce) stages[1] = await stageRehearsal(desk, briefings.inForce, parts);
    },
    moveTo: (lane) => queue.moveTo(lane),
    record: (port, setup) => void (judge.tap = port && setup && new Tap({ ...setup, port })),
    retire() {
      isRetired = true;
      // Asleep in the lane, it would swallow the wake-up that is meant for another.
      queue.ring(queue.lane).wake();
    },
  });

  function onStray(error: unknown, turn: Turn | undefined): void {
    const answer = judge.stray(error, turn);
    if (turn && answer) outbox.addLate(turn.job, answer);
  }

  async function answerLate(job: Job, ruling: Promise<Ruling>): Promise<void> {
    // A review that outlasts this turn waits for the cluster, and the front should not.
    if (awaiting++ === 0) setImmediate(() => awaiting > 0 && queue.hatch.release());
    outbox.addLate(job, await ruling);
    awaiting--;
  }

  function deliver(job: Job, ruling: Ruling | Promise<Ruling>, isLate = false): void {
    blame.turnTo(undefined);
    if (ruling instanceof Promise) void answerLate(job, ruling);
    else outbox.add(job, ruling);
    if (isLate) outbox.flush();
  }

  /** Returns false once there is nothing more to claim. */
  function workOneTurn(): boolean {
    const startedMs = nowMs();
    const isBusy = startedMs - lastTurnMs < TURN_MS + SLEEP_MS;
    lastTurnMs = startedMs;
    guard.check(startedMs);
    for (let now = startedMs, flushedMs = now; now - startedMs < TURN_MS; now = nowMs()) {
      if (now - flushedMs >= Math.max(FLUSH_MS, waitedMs / 2)) {
        outbox.flush();
        flushedMs = now;
      }
      const prepared = briefings.inForce;
      const claim = prepared && queue.claim();
      if (!claim) {
        squad.march();
        outbox.flush();
        // While reviews keep coming it sleeps outside the event loop, unless some await something and so need it.
        if (!prepared || !isBusy || awaiting > 0 || !queue.waitForMore(SLEEP_MS)) return false;
        flushedMs = nowMs();
        continue;
      }
      // The front answers it; running it would only take time from those that can still make it.
      if (claim.deadlineMs <= now) continue;
      waitedMs = Math.max(0, now - claim.queuedMs);
      const stage = stages[Math.sign(claim.route & RouteBit.isRehearsal)];
      // A worker that came after the rehearsal began leaves its reviews to their deadline.
      if (!stage) continue;
      countWait(stage.waits, waitedMs);
      const job = new Job(claim, stage.prepared ?? prepared, stage.desk);
      const ruling = stage.judge.rule(job);
      if (ruling instanceof Marcher) {
        blame.turnTo(undefined);
        squad.add(ruling, queue.waiting - squad.size * (task.workers - 1));
      } else deliver(job, ruling);
    }
    squad.march();
    return true;
  }

  process.on("uncaughtException", (error) => onStray(error, blame.current));
  process.on("unhandledRejection", (error, promise) => onStray(error, blame.ownerOf(promise)));
  reader.dependencies.onBuilding = (isBuilding) => (activity.isBuilding = isBuilding);
  reader.follow();

  for (let more = false; ; more = workOneTurn()) {
    outbox.flush();
    const version = queue.planVersion;
    if (briefings.inForce) await (more ? nextTurn() : queue.published());
    else await Promise.race([briefings.next(), queue.planChanged(version)]);
    if (isRetired) return new Promise(() => undefined);
  }
}
