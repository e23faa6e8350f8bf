// A worker's side of recording.
import type { Answer } from "../admission/answers.ts";
import type { Route } from "../admission/routes.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import { Counts, sizeOf, type RawReview, type TapSetup } from "./channel.ts";

/** Answers leave at the end of the turn, so a timer runs after them. It also spares the recorder a wake-up for each. */
const HAND_ON_MS = 5;

export interface Answered extends Pick<RawReview, "body" | "plugin"> {
  readonly request: AdmissionRequest;
  readonly route: Route;
  /** The route of its whole phase. */
  readonly whole: Route;
  readonly answer: Answer;
}

export class Tap {
  readonly #counts: Counts;
  #batch: RawReview[] = [];
  /** Made here and only refreshed later, so that it belongs to no request. */
  readonly #timer = setTimeout(() => this.#handOn(), HAND_ON_MS);

  constructor(private readonly setup: TapSetup) {
    this.#counts = new Counts(setup.counts);
  }

  /** Whether to record the next review. */
  draw(): boolean {
    return Math.random() < this.setup.sampleRatio;
  }

  add({ request, route, whole, ...raw }: Answered): void {
    const { queued, maxQueuedBytes } = this.setup;
    const matching = (it: Route) => it.stepsFor(request).map(({ owner }) => owner.name);
    const plugins = matching(route);
    const elsewhere = route === whole ? undefined : matching(whole).filter((name) => !plugins.includes(name));
    const review = { ...raw, timeMs: Date.now(), phase: route.phase, path: route.path, plugins, elsewhere };
    if (Atomics.load(queued, 0) + sizeOf(review) > maxQueuedBytes) return this.#counts.add("queue");
    Atomics.add(queued, 0, sizeOf(review));
    if (this.#batch.push(review) === 1) this.#timer.refresh();
  }

  #handOn(): void {
    if (this.#batch.length > 0) this.setup.port.postMessage(this.#batch);
    this.#batch = [];
  }
}
