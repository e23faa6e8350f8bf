// Where Endpoints and EndpointSlices send traffic, in one form.
import { expectShape, shape } from "../../../sdk/index.ts";

const ports = shape.list(shape.object({ port: shape.integer, protocol: shape.string }));
const addresses = shape.list(shape.object({ ip: shape.string }));

const endpointsShape = shape.object({
  subsets: shape.list(shape.object({ addresses, notReadyAddresses: addresses, ports })),
});

const sliceShape = shape.object({ endpoints: shape.list(shape.object({ addresses: shape.strings })), ports });

export interface Targets {
  readonly addresses: readonly string[];
  readonly ports: shape.Infer<typeof ports>;
  /** The fields that hold them. An update that keeps these is not judged. */
  readonly source: unknown;
}

export function targetsOfEndpoints(object: unknown, label: string): Targets {
  const subsets = expectShape(endpointsShape, object, label).subsets ?? [];
  return {
    addresses: subsets
      .flatMap((subset) => [...(subset.addresses ?? []), ...(subset.notReadyAddresses ?? [])])
      .map(({ ip }) => ip ?? ""),
    ports: subsets.flatMap((subset) => subset.ports ?? []),
    source: subsets,
  };
}

export function targetsOfSlice(object: unknown, label: string): Targets {
  const slice = expectShape(sliceShape, object, label);
  return {
    addresses: slice.endpoints?.flatMap((endpoint) => endpoint.addresses ?? []) ?? [],
    ports: slice.ports ?? [],
    source: [slice.endpoints ?? [], slice.ports ?? []],
  };
}
