// The thread that watches the cluster. It writes the snapshot and makes the plugins' live calls, and runs no user's code.
import { Bell } from "../../base/bell.ts";
import { connectCalls } from "../../base/calls.ts";
import { createLogger } from "../../base/log.ts";
import { pause } from "../../base/retry.ts";
import type { ClusterCalls } from "../../services/cluster-calls.ts";
import { Mirror } from "../../services/mirror.ts";
import { openSource } from "../../services/open-source.ts";
import { IndexFunctions } from "./index-functions.ts";
import { REPORT_MS, type FrontCalls, type WatcherCalls, type WatcherSetup } from "./protocol.ts";

const SHORTEST_PAUSE_MS = 250;

/** The other thread can call these, and nothing else of the mirror. */
const clusterCallsOf = (mirror: Mirror): ClusterCalls => ({
  get: (...args) => mirror.get(...args),
  list: (...args) => mirror.list(...args),
  write: (...args) => mirror.write(...args),
  reviewAccess: (...args) => mirror.reviewAccess(...args),
  discover: (...args) => mirror.discover(...args),
  recall: mirror.recall,
  remember: mirror.remember,
});

export function runWatcher({ memory, maxStaleSeconds, ...setup }: WatcherSetup): void {
  const log = createLogger(setup.logLevel);
  const functions = new IndexFunctions(log);
  let mirror: Mirror;
  let held: Promise<unknown> = Promise.resolve();
  const report = () => void front.report.asEvent(mirror.report(), mirror.faults());

  /** A report also finds what has gone stale, so it is early for that, and for a new status. */
  async function keepReporting(): Promise<never> {
    const bell = new Bell();
    for (mirror.on("change", bell.ring); ; report())
      await Promise.all([pause(SHORTEST_PAUSE_MS), bell.rest(Math.min(REPORT_MS, mirror.staleInMs))]);
  }

  const front = connectCalls<FrontCalls, WatcherCalls>(setup.front, {
    async opened() {
      const source = await openSource(setup.source, log, { isServing: true });
      mirror = new Mirror(memory, { source, log, maxStaleSeconds, signal: new AbortController().signal });
      void keepReporting();
    },
    hold(holding) {
      const done = held.then(async () => {
        await functions.follow(holding);
        mirror.configure(holding);
        mirror.hold(holding.needs, functions.functionOf);
        report();
      });
      held = done.catch(() => undefined);
      return done;
    },
    async settled(needs) {
      await mirror.settled(needs);
      report();
      return mirror.faults(needs);
    },
    serve: (port) => void connectCalls(port, clusterCallsOf(mirror)),
  });
}
