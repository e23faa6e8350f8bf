import { nowMs } from "../../base/clock.ts";
import type { WatchSink } from "../../cluster/api.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { Intake } from "./intake.ts";
import type { Standing } from "./standing.ts";

/** Takes what one watch hears to the table and its standing, until the signal aborts. */
export function createSink(
  intake: Intake,
  standing: Standing,
  signal: AbortSignal,
  onListed: (startedMs: number) => void,
): WatchSink {
  const { store } = intake;
  const unlessAborted = (act: () => void) => (signal.aborted ? undefined : act());
  const inTurn = (step: () => void) => intake.inTurn(() => unlessAborted(step));
  let [listsBegun, listsShown] = [0, 0];
  const replace = (status: "synced" | "absent") => {
    const [startedMs, list] = [nowMs(), ++listsBegun];
    inTurn(() => store.beginList());
    const show = () => {
      store.endList();
      listsShown = list;
      standing.confirm(status);
      store.options.onLayout();
      intake.buildIndexes();
      onListed(startedMs);
    };
    return { add: (page: StoredObject[]) => unlessAborted(() => intake.page(page)), commit: () => inTurn(show) };
  };
  const isShown = () => listsShown > 0 && listsShown === listsBegun;
  const isEmptyForAbsence = () => isShown() && standing.status === "absent" && store.table.size === 0;
  /** A new layout would wake every reader for nothing. */
  const confirmAbsence = () => {
    standing.confirm("absent");
    onListed(nowMs());
  };
  return {
    replace: () => replace("synced"),
    put: (object) => unlessAborted(() => intake.change({ object })),
    delete: (object) => unlessAborted(() => intake.change({ object, isGone: true })),
    backlog: () => intake.backlog(),
    fresh() {
      if (signal.aborted || !isShown()) return;
      standing.confirm(standing.status === "absent" ? "absent" : "synced");
    },
    trouble(trouble, cause, isRefusal) {
      if (trouble === "absent") return isEmptyForAbsence() ? inTurn(confirmAbsence) : replace("absent").commit();
      const isForbidden = trouble === "forbidden";
      inTurn(() => standing.set(isForbidden ? trouble : standing.status, cause, isForbidden || isRefusal));
    },
  };
}
