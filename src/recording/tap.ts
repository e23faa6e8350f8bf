// A worker's side of recording.
import type { Review } from "../admission/parse-review.ts";
import type { Route } from "../admission/routes.ts";
import { timeoutVerdict } from "../admission/verdict.ts";
import { nowMs } from "../base/clock.ts";
import { verdictAnswer } from "../admission/answers.ts";
import type { Answer } from "../gateway/pool/protocol.ts";
import type { Ticket } from "../gateway/worker/loop.ts";
import { Counts, sizeOf, type RawReview, type TapSetup } from "./channel.ts";

/** Answers leave at the end of the turn, so a timer runs after them. It also spares the recorder a wake-up for each. */
const HAND_ON_MS = 5;

export type Tap = (ticket: Ticket, review: Review, answer: Answer) => void;

export function createTap(setup: TapSetup, routes: readonly Route[], names: readonly string[]): Tap {
  const { port, queued, sampleRatio, maxQueuedBytes } = setup;
  const counts = new Counts(setup.counts);
  let batch: RawReview[] = [];
  // Made here and only refreshed later, so that it belongs to no request.
  const timer = setTimeout(() => {
    if (batch.length > 0) port.postMessage(batch);
    batch = [];
  }, HAND_ON_MS);

  return (ticket, { version, request }, answer) => {
    if (Math.random() >= sampleRatio) return;
    const plugin = names[ticket.plugin];
    if (!ticket.isWanted()) {
      // Before the deadline, another worker has the request or its caller has gone. After it, the front has answered.
      if (nowMs() < ticket.deadlineMs) return;
      answer = verdictAnswer(version, request.uid, timeoutVerdict(plugin));
    }
    const matching = (route: Route) => route.stepsFor(request).map(({ owner }) => names[owner] as string);
    const route = routes[ticket.route] as Route;
    const { phase, path } = route;
    const whole = routes.find((other) => other.phase === phase) as Route;
    const plugins = matching(route);
    const elsewhere = route === whole ? undefined : matching(whole).filter((name) => !plugins.includes(name));
    const review = { timeMs: Date.now(), phase, path, plugins, elsewhere, body: ticket.body, answer, plugin };
    if (Atomics.load(queued, 0) + sizeOf(review) > maxQueuedBytes) return counts.add("queue");
    Atomics.add(queued, 0, sizeOf(review));
    if (batch.push(review) === 1) timer.refresh();
  };
}
