// The size of an image that is being pushed.
import { expectShape, Refusal, shape } from "../../../../sdk/index.ts";
import { parseJson } from "../../../../sdk/kube.ts";

export const imageShape = shape.object({
  dockerImageMetadata: shape.object({ Size: shape.integer }),
  dockerImageLayers: shape.list(shape.object({ name: shape.string, size: shape.integer })),
  dockerImageManifest: shape.string,
  dockerImageManifestMediaType: shape.string,
  dockerImageConfig: shape.string,
});

const blob = shape.object({ digest: shape.string, size: shape.integer });

const manifestShape = shape.object({
  schemaVersion: shape.integer,
  mediaType: shape.string,
  config: blob,
  layers: shape.list(blob),
  fsLayers: shape.list(shape.object({ blobSum: shape.string })),
  history: shape.list(shape.object({ v1Compatibility: shape.string })),
});

const historyShape = shape.object({ Size: shape.integer, size: shape.integer });

const MANIFEST = "image.dockerImageManifest";

const LIST_TYPES = new Set([
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.oci.image.index.v1+json",
]);

function decode<T>(expected: shape.Shape<T>, text: string | null | undefined, field: string): T {
  let value: unknown;
  try {
    value = parseJson(text ?? "");
  } catch {
    throw new Refusal(`${field} must hold JSON, or the image's size cannot be checked`);
  }
  return expectShape(expected, value, field, 403);
}

function layersOf({ schemaVersion, layers, fsLayers, history }: shape.Infer<typeof manifestShape>) {
  if (schemaVersion === 2) return layers ?? [];
  if (!history?.length || history.length !== fsLayers?.length) {
    throw new Refusal(`${MANIFEST} must have one entry of history for each of its fsLayers`);
  }
  // Schema 1 lists the newest layer first.
  return history
    .map(({ v1Compatibility }, at) => {
      const { Size, size } = decode(historyShape, v1Compatibility, `${MANIFEST}.history[${at}].v1Compatibility`);
      return { digest: fsLayers[at]?.blobSum, size: Size ?? size };
    })
    .reverse();
}

/** In bytes. Refuses an image whose manifest is needed and cannot be read. */
export function sizeOf(image: shape.Infer<typeof imageShape>): bigint {
  const stated = BigInt(image.dockerImageMetadata?.Size ?? 0);
  const listed = (image.dockerImageLayers ?? []).map(({ name, size }) => ({ digest: name, size }));
  const isComplete = stated > 0n && listed.length > 0 && image.dockerImageManifestMediaType;
  if (!image.dockerImageManifest || isComplete) return stated;

  const manifest = decode(manifestShape, image.dockerImageManifest, MANIFEST);
  const sizes = new Map<string, bigint>();
  if (manifest.schemaVersion === 2) {
    if (LIST_TYPES.has(manifest.mediaType ?? "")) return stated;
    decode(shape.object({}), image.dockerImageConfig, "image.dockerImageConfig");
    sizes.set(manifest.config?.digest ?? "", BigInt(Buffer.byteLength(image.dockerImageConfig ?? "")));
  } else if (manifest.schemaVersion !== 1) throw new Refusal(`${MANIFEST}.schemaVersion must be 1 or 2`);

  for (const { digest, size } of listed.length > 0 ? listed : layersOf(manifest)) {
    if (!sizes.has(digest ?? "")) sizes.set(digest ?? "", BigInt(size ?? 0));
  }
  return [...sizes.values()].reduce((total, size) => total + size, 0n);
}
