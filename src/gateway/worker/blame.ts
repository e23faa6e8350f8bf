import { createHook, executionAsyncResource } from "node:async_hooks";
import { BACKGROUND_TASK, IDLE_TASK, type Activity, type Task } from "../pool/activity.ts";

const TASK = Symbol("task");

/** Between one and two times this many callbacks in one turn of the event loop count as a stall. */
const CALLBACKS_PER_TURN = 10_000;

interface Tagged<T> {
  [TASK]?: T;
}

/**
 * Follows a request through its promises and timers, so that code which spins, throws or exits after an `await` is still
 * blamed on the right one. AsyncLocalStorage would not do: the front has to read the answer while this thread is stuck.
 */
export class Blame<T extends Task> {
  #current: T | undefined;
  readonly #outer: (T | undefined)[] = [];
  readonly #activity: Activity;
  #callbacks = 0;
  #awaitsTurn = false;
  /** Promises or ticks keep the event loop from turning. Moving among them is then no progress, and the thread never idle. */
  #starved = false;

  constructor(
    activity: Activity,
    private readonly onTurn: (task: T | undefined) => void,
  ) {
    this.#activity = activity;
    createHook({
      init: (_id, _type, _trigger, resource: Tagged<T>) => {
        if (this.#current) resource[TASK] = this.#current;
      },
      before: () => {
        if (++this.#callbacks === CALLBACKS_PER_TURN) this.#checkLoop();
        this.#outer.push(this.#current);
        this.turnTo((executionAsyncResource() as Tagged<T>)[TASK]);
      },
      after: () => {
        this.#current = this.#outer.pop();
        if (this.#outer.length > 0) this.turnTo(this.#current);
        else this.#rest();
      },
    }).enable();
  }

  get current(): T | undefined {
    return this.#current;
  }

  /** The request during which a promise was made. */
  ownerOf(promise: Promise<unknown>): T | undefined {
    return (promise as Tagged<T>)[TASK];
  }

  turnTo(task: T | undefined): void {
    this.#current = task;
    this.onTurn(task);
    this.#activity.show(task ?? BACKGROUND_TASK, !this.#starved);
  }

  #rest(): void {
    this.onTurn(undefined);
    if (!this.#starved) this.#activity.show(IDLE_TASK);
  }

  #checkLoop(): void {
    this.#callbacks = 0;
    this.#starved = this.#awaitsTurn;
    if (!this.#awaitsTurn) setImmediate(() => (this.#awaitsTurn = this.#starved = false));
    this.#awaitsTurn = true;
  }
}
