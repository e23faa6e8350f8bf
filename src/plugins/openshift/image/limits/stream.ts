// What an image stream holds, by the names under which a LimitRange limits it.
import { shape } from "../../../../sdk/index.ts";
import { parseReference, printReference, shortestSpelling } from "../reference.ts";

const source = shape.object({ kind: shape.string, namespace: shape.string, name: shape.string });

export const streamShape = shape.object({
  spec: shape.object({ tags: shape.list(shape.object({ from: source })) }),
  status: shape.object({
    tags: shape.list(shape.object({ items: shape.list(shape.object({ image: shape.string })) })),
  }),
});

/** One text for each image that a tag can point at. `undefined` for a source that does not count. */
function identityOf(from: shape.Infer<typeof source>, streamNamespace: string): string | undefined {
  const name = from.name ?? "";
  const namespace = from.namespace || streamNamespace;
  if (from.kind === "ImageStreamTag") return /^[^:@]+:[^:@]+$/.test(name) ? `${namespace}/${name}` : undefined;
  const reference = parseReference(name);
  if (from.kind === "DockerImage") return reference && shortestSpelling(reference);
  if (from.kind !== "ImageStreamImage" || !reference?.digest) return undefined;
  return printReference({ ...reference, namespace: reference.namespace || namespace });
}

export function holdingsOf({ spec, status }: shape.Infer<typeof streamShape>, namespace: string) {
  const sources = spec?.tags?.flatMap(({ from }) => (from && identityOf(from, namespace)) ?? []);
  const images = status?.tags?.flatMap(({ items }) => (items ?? []).map(({ image }) => image ?? ""));
  return new Map([
    ["openshift.io/image-tags", new Set(sources)],
    ["openshift.io/images", new Set(images)],
  ]);
}
