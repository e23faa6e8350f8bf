// Sums up findings in bounded space.
import type { AdmissionRequest } from "../../sdk/request.ts";
import { mapStrings, redactReview } from "../../recording/redact/review.ts";
import { concealerOf } from "../secrets/requests.ts";
import type { SecretValues } from "../../recording/redact/secret-values.ts";
import { DOUBTS, type Change, type Doubt, type Finding, type Trial } from "./trial.ts";

const MAX_GROUPS = 10_000;
const MAX_MESSAGES = 20;
const MAX_MESSAGE_LENGTH = 1000;

function resourceOf({ resource: { group, resource }, subResource }: AdmissionRequest): string {
  return `${resource}${group && `.${group}`}${subResource ? `/${subResource}` : ""}`;
}

/** An audit log holds secrets, which a new refusal or patch may repeat. */
function withoutSecrets(request: AdmissionRequest, change: Change, read: SecretValues): Change {
  const clean = (patch: Change["patchAdded"]) => patch && redactReview(request, { allowed: true, patch }).verdict.patch;
  const refusal = change.message === undefined ? undefined : { code: 403, message: change.message };
  const message = refusal && redactReview(request, { allowed: false, refusal }).verdict.refusal?.message;
  const texts = { message, patchAdded: clean(change.patchAdded), patchRemoved: clean(change.patchRemoved) };
  return { ...change, ...mapStrings(texts, concealerOf(read, request)) };
}

function describe({ place, time, phase, request }: Trial, change: Change | undefined, read: SecretValues) {
  const { uid, operation, namespace, name, userInfo } = request;
  const what = change && withoutSecrets(request, change, read);
  return {
    place,
    time,
    uid,
    phase,
    operation,
    resource: resourceOf(request),
    namespace,
    name,
    user: userInfo.username,
    ...what,
  };
}

export type Listed = ReturnType<typeof describe>;

export interface Group extends Pick<Listed, "plugin" | "namespace" | "user"> {
  readonly type: Change["type"];
  count: number;
  /** Of the first review: its place, and its message or the paths that differ. */
  readonly place: string;
  readonly example: string;
}

interface Doubted {
  readonly reason: Doubt;
  readonly explanation: string;
  count: number;
  /** Those that came out differently. */
  mayChange: number;
  /** Of those, the ones that came out refused. */
  mayBeRefused: number;
  readonly reviews: Listed[];
}

function exampleOf({ message, patchAdded = [], patchRemoved = [] }: Listed): string {
  const paths = [...patchAdded.map(({ path }) => `+${path}`), ...patchRemoved.map(({ path }) => `-${path}`)];
  return Buffer.from((message ?? paths.join(" ")).slice(0, MAX_MESSAGE_LENGTH)).toString();
}

export type Report = ReturnType<Summary["report"]>;

export class Summary {
  readonly totals = { reviews: 0, unchanged: 0, changed: 0, doubted: 0, ignored: 0, faults: 0 };
  readonly #limit: number;
  readonly #secrets: SecretValues;
  readonly #changes: Listed[] = [];
  readonly #groups = new Map<string, Group>();
  readonly #doubts = new Map<Doubt, Doubted>();
  readonly #messages = { fault: [] as string[], note: [] as string[] };
  #ungrouped = 0;

  /** `limit`: the most reviews that are listed one by one, of the changes and of each doubt. */
  constructor(limit: number, secrets: SecretValues) {
    this.#secrets = secrets;
    this.#limit = limit;
  }

  add(trial: Trial, { change, doubt }: Finding): void {
    if (doubt) this.#addDoubt(trial, doubt, change);
    else if (change) this.#addChange(trial, change);
    this.totals[doubt ? "doubted" : change ? "changed" : "unchanged"]++;
    this.totals.reviews++;
  }

  say(type: "fault" | "note", message: string): void {
    if (type === "fault") this.totals.faults++;
    if (this.#messages[type].length < MAX_MESSAGES) this.#messages[type].push(message);
  }

  report() {
    const sortKey = ({ plugin = "", namespace = "", user = "", type }: Group) =>
      [plugin, namespace, user, type].join("\0");
    return {
      totals: { ...this.totals, ungrouped: this.#ungrouped },
      groups: [...this.#groups.values()].sort((left, right) => (sortKey(left) < sortKey(right) ? -1 : 1)),
      changes: this.#changes,
      doubts: [...this.#doubts.values()].sort((left, right) => right.count - left.count),
      faults: this.#messages.fault,
      notes: this.#messages.note,
    };
  }

  #addChange(trial: Trial, change: Change): void {
    if (this.#changes.length < this.#limit) this.#changes.push(describe(trial, change, this.#secrets));
    const { type, plugin } = change;
    const who = { plugin, namespace: trial.request.namespace, user: trial.request.userInfo.username, type };
    const key = JSON.stringify(who);
    const group = this.#groups.get(key);
    if (group) group.count++;
    else if (this.#groups.size >= MAX_GROUPS) this.#ungrouped++;
    else
      this.#groups.set(key, {
        ...who,
        count: 1,
        place: trial.place,
        example: exampleOf(describe(trial, change, this.#secrets)),
      });
  }

  #addDoubt(trial: Trial, reason: Doubt, change: Change | undefined): void {
    const doubted = this.#doubts.get(reason) ?? {
      reason,
      explanation: DOUBTS[reason],
      count: 0,
      mayChange: 0,
      mayBeRefused: 0,
      reviews: [],
    };
    this.#doubts.set(reason, doubted);
    const { reviews, mayChange } = doubted;
    // Those that may change come first, and push the others out.
    if (change && mayChange < this.#limit) reviews.splice(mayChange, 0, describe(trial, change, this.#secrets));
    else if (reviews.length < this.#limit) reviews.push(describe(trial, change, this.#secrets));
    reviews.splice(this.#limit);
    doubted.count++;
    if (change) doubted.mayChange++;
    if (change?.type === "now-refused") doubted.mayBeRefused++;
  }
}
