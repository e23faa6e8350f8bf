// Puts in order all that writes to one table: lists, events and the building of new indexes, a slice at a time.
import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import type { StoredObject } from "../../kube/objects.ts";
import type { HeldIndex, Trimmed } from "./held-index.ts";
import { Steps, type Step } from "./steps.ts";
import type { ObjectChange, Store } from "./store.ts";

const SLICE_OBJECTS = 250;
const SLICE_CHARACTERS = 4 << 20;
/** The slices that may wait before the watch is asked to. */
const MAX_BACKLOG = 2;
const RETRY_MS = 5000;

export interface IntakeOptions {
  readonly fetch: (name: string, namespace?: string) => Promise<StoredObject | undefined>;
  /** Readers can see these changes. */
  readonly onShown: (changes: readonly ObjectChange[]) => void;
  /** The table has missed a change. */
  readonly onFailure: (error: unknown) => void;
}

export class Intake {
  readonly #steps: Steps;
  #batch: { step: Step; changes: ObjectChange[] } | undefined;
  #isBuilding = false;

  constructor(
    readonly store: Store,
    private readonly options: IntakeOptions,
  ) {
    this.#steps = new Steps((error) => (store.isClosed ? undefined : options.onFailure(error)));
  }

  backlog(): Promise<void> | undefined {
    return this.#steps.length > MAX_BACKLOG ? this.#steps.downTo(MAX_BACKLOG) : undefined;
  }

  inTurn(step: Step): void {
    this.#steps.add(() => (this.store.isClosed ? undefined : step()));
  }

  /** Events that arrive while the table is busy share a step. */
  change(change: ObjectChange): void {
    const batch = this.#batch;
    if (batch && batch.step === this.#steps.last && batch.changes.length < SLICE_OBJECTS)
      return void batch.changes.push(change);
    const changes = [change];
    const shown = () => (this.store.isClosed || this.store.isRelisting ? undefined : this.options.onShown(changes));
    const step = () => (this.store.isClosed ? undefined : (this.store.apply(changes)?.then(shown) ?? shown()));
    this.#batch = { step, changes };
    this.#steps.add(step);
  }

  page(objects: readonly StoredObject[]): void {
    for (let from = 0; from < objects.length; from += SLICE_OBJECTS) {
      const changes = objects.slice(from, from + SLICE_OBJECTS).map((object) => ({ object }));
      this.inTurn(() => this.store.apply(changes) ?? (objects.length > SLICE_OBJECTS ? nextTurn() : undefined));
    }
  }

  /** Keys the held objects for each index that is new. Call it again after a list, which it waits for. */
  buildIndexes(): void {
    if (this.#isBuilding) return;
    this.#isBuilding = true;
    this.inTurn(() => {
      this.#isBuilding = false;
      const { store } = this;
      if (store.isRelisting || !store.isWideEnough) return undefined;
      const unbuilt = [...store.indexes.values()].filter(({ writer }) => writer.status === "building");
      for (const { builtTo, writer } of unbuilt) if (builtTo >= store.table.slots) writer.status = "ready";
      if (unbuilt.some(({ writer }) => writer.status === "ready")) store.options.onLayout();
      const index = unbuilt.find(({ writer }) => writer.status === "building");
      return index && this.#buildSlice(index);
    });
  }

  async #buildSlice(index: HeldIndex): Promise<void> {
    const { store } = this;
    const { writer } = index;
    let slice;
    try {
      slice = await this.#readSlice(index);
    } catch (error) {
      store.options.log.warn({ index: index.id, cause: messageOf(error) }, "an index waits for an oversized object");
      return void setTimeout(() => this.buildIndexes(), RETRY_MS).unref();
    }
    const keys = await index.keysOf(slice.objects);
    if (index.isKept && index.writer === writer) {
      slice.slots.forEach((slot, at) => index.set(slot, keys[at]));
      index.builtTo = slice.end;
      store.table.commit();
      store.options.onGrowth();
    }
    await nextTurn();
    this.buildIndexes();
  }

  async #readSlice({ builtTo, writer }: HeldIndex) {
    const { store } = this;
    const { table } = store;
    const slice = { slots: [] as number[], objects: [] as Trimmed[], end: builtTo };
    const last = Math.min(table.slots, builtTo + SLICE_OBJECTS);
    for (let size = 0; slice.end < last && size < SLICE_CHARACTERS && !store.isClosed; slice.end++) {
      const slot = slice.end;
      if (!table.has(slot) || writer.log.offsetOf(slot) || writer.leftOut.has(slot)) continue;
      const trimmed = table.tooLarge.has(slot) ? await this.#fetchTooLarge(slot) : { json: table.jsonOf(slot) };
      if (!trimmed) continue;
      slice.slots.push(slot);
      slice.objects.push(trimmed);
      size += trimmed.json.length;
    }
    return slice;
  }

  /** A look-up that would find it must fail, so its keys are needed too. If it has changed, an event is on its way. */
  async #fetchTooLarge(slot: number): Promise<Trimmed | undefined> {
    const [namespace, name] = this.store.table.identityOf(slot);
    const object = await this.options.fetch(name, namespace || undefined);
    return object && this.store.trimmed(object);
  }
}
