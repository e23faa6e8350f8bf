import { sluice } from "#proto";
import protobuf from "protobufjs/minimal.js";

export const { Delta } = sluice.snapshot;
export const { Change } = Delta;

export type Delta = sluice.snapshot.Delta;
export type DeltaFields = sluice.snapshot.Delta.$Properties;
export type IndexEntry = sluice.snapshot.IndexEntry.$Properties;

export function encodeDelta(fields: DeltaFields): Uint8Array {
  return Delta.encodeDelimited(fields).finish();
}

/** Decodes deltas in place: a delta's `object` is a view of the shared memory. */
export class DeltaDecoder {
  readonly #reader: protobuf.Reader;

  constructor(buffer: SharedArrayBuffer) {
    this.#reader = protobuf.Reader.create(Buffer.from(buffer));
  }

  at(offset: number): Delta {
    this.#reader.pos = offset;
    return Delta.decodeDelimited(this.#reader);
  }

  /** The offset after the delta that was decoded last. */
  get end(): number {
    return this.#reader.pos;
  }
}
