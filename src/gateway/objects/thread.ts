// The thread that follows the cluster's policy objects: it watches and compiles them, and writes their status.
import { connectCalls } from "../../base/calls.ts";
import { createLogger } from "../../base/log.ts";
import { pause } from "../../base/retry.ts";
import { titleOf } from "../../plan/documents/gather.ts";
import { Shelf } from "../../plan/objects/shelf.ts";
import { stampOf } from "../../plan/objects/stamp.ts";
import { openSource } from "../../services/open-source.ts";
import { Feeds } from "./feeds.ts";
import { REPORT_MS, type FrontCalls, type ObjectsCalls, type ObjectsSetup } from "./protocol.ts";
import { Statuses } from "./statuses.ts";

const LOOK_MS = 20;

export async function runObjects({ maxStaleSeconds, ...setup }: ObjectsSetup): Promise<never> {
  const log = createLogger(setup.logLevel);
  const source = await openSource(setup.source, log);
  const shelf = new Shelf(setup.trust);
  const statuses = new Statuses(source, log);
  let stamps = new Map<string, string>();
  let lastBatch: Promise<void> | undefined;

  const feeds = new Feeds(
    {
      source,
      maxStaleSeconds,
      put(object, kind) {
        statuses.saw(object, kind);
        if (shelf.put(object)) stamps.set(stampOf(object), titleOf(object));
      },
      remove(title) {
        statuses.forget(title);
        shelf.delete(title);
      },
    },
    log,
  );

  const tell = () =>
    (lastBatch = Promise.resolve(lastBatch).then(async () => {
      const covered = Array.from(stamps, ([stamp, title]) => [title, stamp] as const);
      stamps = new Map();
      await front.changed({ ...(await shelf.settle()), stamps: covered });
    }));

  const front = connectCalls<FrontCalls, ObjectsCalls>(setup.front, {
    entrust: (trust) => shelf.entrust(trust),
    catchUp: () => feeds.catchUp().then(tell),
    show: (standings) => standings.forEach((standing, title) => statuses.want(title, standing)),
  });

  setInterval(() => void front.report.asEvent(feeds.faults), REPORT_MS);
  void feeds.run();
  await feeds.listed();
  for (await tell(); ; await pause(LOOK_MS)) if (shelf.hasChanges) await tell();
}
