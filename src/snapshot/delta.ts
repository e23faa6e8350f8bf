import { sluice } from "#proto";
import protobuf from "protobufjs/minimal.js";
import { parseJson } from "../kube/json.ts";
import type { StoredObject } from "../kube/objects.ts";

export const { Delta } = sluice.snapshot;
export const { Change } = Delta;

export type Delta = sluice.snapshot.Delta;
export type DeltaFields = sluice.snapshot.Delta.$Properties;

export function encodeDelta(fields: DeltaFields): Uint8Array {
  return Delta.encodeDelimited(fields).finish();
}

/** Reads records in place. A record is a delta, then its keys, then its value. */
export class Records {
  /** Where the keys of the record that was read last begin. */
  body = 0;
  /** The offset after that record. */
  end = 0;
  readonly #bytes: Buffer;
  readonly #reader: protobuf.Reader;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.#reader = protobuf.Reader.create(bytes);
  }

  deltaAt(offset: number): Delta {
    this.#reader.pos = offset;
    const delta = Delta.decodeDelimited(this.#reader);
    this.body = this.#reader.pos;
    this.end = this.body + delta.keyBytes + delta.valueBytes;
    return delta;
  }

  /** `undefined` if they were too large to keep. */
  keysAt(offset: number): string[] | undefined {
    const { keyBytes } = this.deltaAt(offset);
    if (keyBytes === 0) return undefined;
    return JSON.parse(this.#bytes.toString("utf8", this.body, this.body + keyBytes)) as string[];
  }

  /** Of a table's record. */
  identityAt(offset: number): [namespace: string, name: string] {
    return this.keysAt(offset) as [string, string];
  }

  /** Empty if the object was too large to keep. */
  jsonAt(offset: number): string {
    const { valueBytes } = this.deltaAt(offset);
    return this.#bytes.toString("utf8", this.end - valueBytes, this.end);
  }

  objectAt(offset: number): StoredObject | undefined {
    const json = this.jsonAt(offset);
    return json ? (parseJson(json) as StoredObject) : undefined;
  }
}
