// Turns changes in the snapshot into the keys that a controller has to look at.
import type { StoredObject } from "../kube/objects.ts";
import type { ClusterContext } from "../sdk/context.ts";
import type { Controller, ObjectKey } from "../sdk/controller.ts";
import type { Reads } from "../sdk/reads.ts";
import type { SnapshotReader } from "../snapshot/reader.ts";
import { partsOf } from "../services/views.ts";

/** The only key of a controller without `for`. */
export const WHOLE = "/";

/** A namespace holds no slash. */
export const textOf = ({ name, namespace }: ObjectKey) => `${namespace ?? ""}/${name}`;

export function keyOf(text: string): ObjectKey {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  return slash > 0 ? { name, namespace: text.slice(0, slash) } : { name };
}

type Lookups = Pick<ClusterContext, "cluster" | "derive">;

/** Changes arrive in the middle of other work, so they are only noted then, and mapped to keys later. */
export class Wakes {
  readonly #controller: Controller;
  readonly #lookups: Lookups;
  readonly #stops: (() => void)[];
  readonly #keys = new Set<string>();
  readonly #changes: { alias: string; key: ObjectKey; previous: StoredObject | undefined }[] = [];
  #hasNewStatus = false;
  /** Called whenever there is something new to take. */
  onNews: (() => void) | undefined;

  constructor(controller: Controller, reads: Reads, lookups: Lookups, reader: SnapshotReader) {
    this.#controller = controller;
    this.#lookups = lookups;
    const parts = Object.entries(reads).flatMap(([alias, read]) =>
      read.watch === false ? [] : partsOf(read).map((part) => ({ alias, part })),
    );
    this.#stops = parts.flatMap(({ alias, part }) => {
      const isKey = alias === controller.for;
      const isMapped = controller.keysFor?.[alias] !== undefined;
      if (controller.for === undefined) return reader.onChange(part, () => (this.#keys.add(WHOLE), this.onNews?.()));
      if (!isKey && !isMapped) return [];
      return reader.onChange(part, (namespace, name, previous) => {
        this.onNews?.();
        if (name === undefined) return void (this.#hasNewStatus = true);
        if (isKey) this.#keys.add(textOf({ name, namespace }));
        if (isMapped) this.#changes.push({ alias, key: { name, namespace }, previous: previous?.() });
      });
    });
  }

  /** The keys that have been woken since the last call. A change that cannot be mapped costs no other. */
  take(onFailure: (error: unknown) => void): string[] {
    for (const { alias, key, previous } of this.#changes.splice(0)) {
      for (const find of [() => previous, () => this.#lookups.cluster[alias]?.get(key.name, key.namespace)]) {
        try {
          this.#map(alias, find());
        } catch (error) {
          onFailure(error);
        }
      }
    }
    const keys = [...this.#keys];
    this.#keys.clear();
    return keys;
  }

  /** Whether a kind has become readable, or ceased to be, since the last call. That may concern any key. */
  takeNewStatus(): boolean {
    const had = this.#hasNewStatus;
    this.#hasNewStatus = false;
    return had;
  }

  /** Every key there is. Throws while their kind cannot be read. */
  all(): string[] {
    const alias = this.#controller.for;
    if (alias === undefined) return [WHOLE];
    return this.#lookups.cluster[alias]?.list().map(({ metadata }) => textOf(metadata)) ?? [];
  }

  close(): void {
    for (const stop of this.#stops) stop();
  }

  #map(alias: string, object: StoredObject | undefined): void {
    if (!object) return;
    const keys = this.#controller.keysFor?.[alias]?.(object, this.#lookups);
    if (!Array.isArray(keys) || !keys.every((key?: Partial<ObjectKey>) => typeof key?.name === "string")) {
      throw new Error(`controller.keysFor.${alias} must return a list of { name, namespace }`);
    }
    for (const key of keys as ObjectKey[]) this.#keys.add(textOf(key));
  }
}
