import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/log.ts";
import { parseJson } from "../../kube/json.ts";
import { qualifiedName, type KindRef, type StoredObject } from "../../kube/objects.ts";
import { keysOf, type IndexFunction, type IndexWriter, type Keys } from "../../snapshot/index-writer.ts";
import type { TableWriter } from "../../snapshot/table-writer.ts";
import { createNotice, type Notice } from "./notices.ts";

/** An index whose function runs on another thread. */
export interface RemoteIndex {
  /** Rejects if the index is past use. */
  keysOf(jsons: readonly string[]): Promise<Keys[]>;
}

export type FunctionOf = (kind: KindRef, id: string) => IndexFunction | RemoteIndex;

/** A trimmed object, which is parsed only if it has to be. */
export interface Trimmed {
  readonly json: string;
  readonly object?: StoredObject;
}

/** One index of one table, with the function behind it. */
export class HeldIndex {
  writer: IndexWriter;
  /** While it is being built, the objects in the slots below this have been keyed. */
  builtTo = 0;
  /** Why it is broken. */
  cause: string | undefined;
  #isDropped = false;
  readonly #notice: Notice;

  constructor(
    readonly id: string,
    private readonly source: IndexFunction | RemoteIndex,
    private readonly table: TableWriter,
    private readonly log: Logger,
    private readonly onLayout: () => void,
  ) {
    this.writer = table.addIndex(id);
    this.#notice = createNotice(log);
  }

  get isKept(): boolean {
    return !this.#isDropped && this.writer.status !== "broken";
  }

  /** One entry for each object, unless the index breaks. */
  keysOf(objects: readonly Trimmed[]): Keys[] | Promise<Keys[]> {
    const { source } = this;
    if (!this.isKept || objects.length === 0) return [];
    if (typeof source === "function")
      return objects.map(({ json, object }) => keysOf(source, object ?? (parseJson(json) as StoredObject)));
    return source.keysOf(objects.map(({ json }) => json)).catch((error: unknown) => {
      this.break(messageOf(error));
      return [];
    });
  }

  set(slot: number, keys: Keys | undefined): void {
    if (!keys || !this.isKept) return;
    this.table.setKeys(this.writer, slot, keys);
    if (!("fault" in keys)) return;
    const [namespace, name] = this.table.identityOf(slot);
    const fields = { object: qualifiedName(name, namespace), index: this.id, cause: keys.fault };
    this.#notice(fields, "an object is left out of an index");
  }

  break(cause: string): void {
    if (!this.isKept) return;
    this.log.error({ index: this.id, cause }, "an index is no longer usable");
    this.startOver(cause);
  }

  /** Empties it. Without a cause, it is to be built again. */
  startOver(cause?: string): void {
    if (this.#isDropped) return;
    this.table.dropIndex(this.id);
    this.writer = this.table.addIndex(this.id);
    [this.builtTo, this.cause] = [0, cause];
    if (cause !== undefined) this.writer.status = "broken";
    this.onLayout();
  }

  /** The next layout must no longer name it. */
  drop(): void {
    this.#isDropped = true;
    this.table.dropIndex(this.id);
  }
}
