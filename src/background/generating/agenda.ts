// Which triggers a policy has yet to deal with. The ledger holds enough of it to go on after a restart.
import type { ServedKind, StoredObject } from "../../kube/objects.ts";
import { groupKind } from "../../kube/state-kinds.ts";
import type { Operation } from "../../sdk/request.ts";
import type { Entry } from "./ledger.ts";
import { isAfter, latestOf, type Mark } from "./marks.ts";
import type { Trigger } from "./triggers.ts";

/** With more than these waiting, the ledger keeps its older word, and a restart repeats some work. */
const MAX_OWED = 16;

/** The key, and the name among those that are done, of the work that needs no trigger. */
export const BEGINNING = "*";

export interface Cause {
  readonly operation: Operation;
  /** Seen as it happened. */
  readonly isEvent: boolean;
  readonly oldObject?: StoredObject;
  readonly finished: Set<string>;
}

export interface Terms {
  readonly keepsInStep: boolean;
  /** Triggers that were there before the policy count too. */
  readonly takesExisting: boolean;
  readonly takes: (kind: ServedKind, operation: Operation) => boolean;
}

export const triggerKeyOf = (kind: ServedKind, place: string) => `${groupKind(kind)} ${place}`;

const changeOf = ({ changed, resourceVersion }: Trigger): Mark => ({ time: changed, resourceVersion });

export class Agenda {
  /** For each key, what has happened to it, the oldest first. */
  readonly causes = new Map<string, Cause[]>();
  /** By group and kind. */
  readonly #seen = new Map<string, Mark>();
  #hasNews = false;

  constructor(
    private readonly entry: Entry,
    private readonly terms: Terms,
    private readonly wake: (key: string, isEvent: boolean) => void,
  ) {}

  /** For the first list of a kind. */
  start(kind: ServedKind, objects: ReadonlyMap<string, Trigger>): void {
    const id = groupKind(kind);
    const done = this.terms.keepsInStep ? undefined : this.entry.done[id];
    let seen = done ?? this.entry.since;
    for (const [place, trigger] of objects) {
      const key = triggerKeyOf(kind, place);
      const operation = this.entry.owed[key] ?? this.missed(kind, trigger, done);
      if (operation) this.add(key, { operation, isEvent: false });
      seen = latestOf(seen, changeOf(trigger));
    }
    this.#seen.set(id, seen);
    this.#hasNews = true;
  }

  /** The operation that the trigger must have come by, if it is due. */
  missed(kind: ServedKind, trigger: Trigger, done?: Mark): Operation | undefined {
    const { takesExisting, takes } = this.terms;
    if (takesExisting && !done) return takes(kind, "UPDATE") && !takes(kind, "CREATE") ? "UPDATE" : "CREATE";
    const mark = done ?? this.entry.since;
    if (isAfter({ ...trigger, time: trigger.created }, mark)) return takes(kind, "CREATE") ? "CREATE" : undefined;
    return isAfter(changeOf(trigger), mark) && takes(kind, "UPDATE") ? "UPDATE" : undefined;
  }

  hear(kind: ServedKind, place: string, now: Trigger | undefined, before: Trigger | undefined): void {
    const [key, id] = [triggerKeyOf(kind, place), groupKind(kind)];
    const seen = this.#seen.get(id);
    if (!seen) return;
    if (now) this.#seen.set(id, latestOf(seen, changeOf(now)));
    const isSame = now?.uid === before?.uid;
    const operations: Operation[] = isSame ? ["UPDATE"] : [];
    if (before && !isSame) operations.push("DELETE");
    if (now && !isSame) operations.push("CREATE");
    for (const operation of now?.stamp === before?.stamp && isSame ? [] : operations)
      if (this.terms.takes(kind, operation)) this.add(key, { operation, isEvent: true, oldObject: before?.object });
  }

  /** Updates in a row count as one, from the oldest state, unless that is already being worked on. */
  add(key: string, cause: Omit<Cause, "finished">): void {
    const causes = this.causes.get(key) ?? [];
    if (causes.length < 2 || causes.at(-1)?.operation !== cause.operation)
      causes.push({ ...cause, finished: new Set() });
    // An object can be made and deleted over and over while its work fails.
    if (causes.length > 4) causes.splice(1, 1);
    this.causes.set(key, causes);
    this.#hasNews = true;
    this.wake(key, cause.isEvent);
  }

  finish(key: string, cause: Cause): void {
    const left = this.causes.get(key)?.filter((it) => it !== cause) ?? [];
    if (left.length > 0) this.causes.set(key, left);
    else this.causes.delete(key);
    this.#hasNews = true;
  }

  /** Brings the entry up to date. A policy that keeps its objects in step looks at every trigger anyway. */
  note(): void {
    if (!this.#hasNews || this.terms.keepsInStep || this.causes.size > MAX_OWED) return;
    this.#hasNews = false;
    const unseen = Object.entries(this.entry.owed).filter(([key]) => !this.#seen.has(key.slice(0, key.indexOf(" "))));
    const waiting = [...this.causes].flatMap(([key, causes]) => {
      const operation = causes.find((it) => it.operation !== "DELETE")?.operation;
      return operation && key !== BEGINNING ? [[key, operation === "CREATE" ? "CREATE" : "UPDATE"] as const] : [];
    });
    this.entry.owed = Object.fromEntries([...unseen, ...waiting]);
    this.entry.done = { ...this.entry.done, ...Object.fromEntries(this.#seen) };
  }
}
