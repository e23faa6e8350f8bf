/** A fault in a policy's documents, which keeps it from loading. */
export class PolicyFault extends Error {
  override name = "PolicyFault";

  constructor(
    message: string,
    readonly at: Spot,
    /** The text of that field up to the fault. */
    readonly before?: string,
  ) {
    super(message);
  }
}

/** A field of one of a policy's documents. */
export interface Spot {
  readonly document: number;
  readonly path: readonly PropertyKey[];
}

export const below = ({ document, path }: Spot, ...steps: PropertyKey[]): Spot => ({
  document,
  path: [...path, ...steps],
});

/** A mutation that cannot be applied to this object. */
export class MutationError extends Error {}

/** A patch has made an object that is not of its kind. No `failurePolicy` forgives it. */
export class UndecodableError extends Error {}
