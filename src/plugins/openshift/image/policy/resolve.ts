// Finds the image that a reference stands for: by its digest, or through an image stream's tag.
import { namespaces, type Cluster, type Read, type StoredObject, type View } from "../../../../sdk/index.ts";
import { andThen } from "../../and-then.ts";
import { parseReference, type ImageReference } from "../reference.ts";

type Strings = Record<string, string>;

interface Image extends StoredObject {
  dockerImageMetadata?: { Config?: { Labels?: Strings | null } | null } | null;
}

interface ImageStream extends StoredObject {
  spec?: {
    lookupPolicy?: { local?: boolean };
    tags?: { name?: string; annotations?: Strings | null; referencePolicy?: { type?: string } }[] | null;
  };
  status?: {
    dockerImageRepository?: string;
    tags?: { tag?: string; items?: { image?: string; dockerImageReference?: string }[] | null }[] | null;
  };
}

const images: Read<Image> = {
  apiVersion: "image.openshift.io/v1",
  kind: "Image",
  resource: "images",
  fields: ["metadata.labels", "metadata.annotations", "dockerImageMetadata.Config.Labels"],
};

const streams: Read<ImageStream> = {
  apiVersion: "image.openshift.io/v1",
  kind: "ImageStream",
  resource: "imagestreams",
  fields: [
    ...["lookupPolicy", "tags.name", "tags.annotations", "tags.referencePolicy"].map((it) => `spec.${it}`),
    ...["tag", "items.image", "items.dockerImageReference"].map((it) => `status.tags.${it}`),
    "status.dockerImageRepository",
  ],
};

const registryConfig: Read<StoredObject & { status?: { internalRegistryHostname?: string } }> = {
  apiVersion: "config.openshift.io/v1",
  kind: "Image",
  resource: "images",
  fields: ["status.internalRegistryHostname"],
};

export const imageReads = { images, streams, registryConfig, namespaces };

export interface Resolution {
  readonly reference?: ImageReference;
  readonly image?: { labels?: Strings; annotations?: Strings; dockerLabels?: Strings | null };
  readonly isIntegrated?: boolean;
  /** The reference named an image stream of the object's own namespace. */
  readonly isLocalName?: boolean;
  /** Why it did not resolve. */
  readonly failure?: string;
}

export interface Surroundings {
  readonly cluster: Cluster<typeof imageReads>;
  readonly namespace: string;
  readonly internalRegistry: string | undefined;
  /** Every name is taken for that of an image stream in the namespace. */
  readonly allNamesLocal: boolean;
  /** Whether to ask the API server for what the snapshot lacks. */
  readonly readsThrough: boolean;
}

type Eventually<T> = T | Promise<T>;

function find<T extends StoredObject>(view: View<T>, readsThrough: boolean, name: string, namespace?: string) {
  return view.get(name, namespace) ?? (readsThrough ? view.fetch(name, namespace) : undefined);
}

const factsOf = ({ metadata, dockerImageMetadata }: Image, tagAnnotations?: Strings | null) => ({
  labels: metadata.labels,
  annotations: { ...metadata.annotations, ...tagAnnotations },
  dockerLabels: dockerImageMetadata?.Config?.Labels,
});

function throughStream(
  { metadata, spec, status }: ImageStream,
  reference: ImageReference,
  isLocalName: boolean,
  { cluster, allNamesLocal }: Surroundings,
): Eventually<Resolution> {
  const failed = (why: string) => ({ reference, failure: `the image stream ${metadata.name} ${why}` });
  const tag = reference.tag || "latest";
  const takesLocalNames = allNamesLocal || spec?.lookupPolicy?.local;
  const repository = parseReference(status?.dockerImageRepository ?? "");
  const newest = status?.tags?.find((it) => it.tag === tag)?.items?.[0];
  if (!newest) {
    // The tag may be pushed later, and the pod then pulls it from the integrated registry.
    if (!takesLocalNames || !repository) return failed(`has no tag ${tag}`);
    return { reference: { ...repository, tag }, isIntegrated: !isLocalName, isLocalName: true };
  }
  if (isLocalName && !takesLocalNames) return failed("does not allow lookup by local name");

  const { image: digest = "", dockerImageReference = "" } = newest;
  const { annotations, referencePolicy } = spec?.tags?.find(({ name }) => name === tag) ?? {};
  const source = (referencePolicy?.type === "Local" ? repository : undefined) ?? parseReference(dockerImageReference);
  if (!source || !digest) return failed(`has no valid reference under the tag ${tag}`);
  return andThen<Image | undefined, Resolution>(find(cluster.images, true, digest), (image) =>
    image
      ? {
          reference: { ...source, tag: "", digest },
          image: factsOf(image, annotations),
          isIntegrated: true,
          isLocalName,
        }
      : failed(`names the unknown image ${digest}`),
  );
}

export function resolve(reference: ImageReference | undefined, around: Surroundings): Eventually<Resolution> {
  if (!reference) return { failure: "it is not a valid image reference" };
  const { cluster, internalRegistry, allNamesLocal, readsThrough } = around;
  const { registry, name, digest } = reference;
  const isIntegrated = registry !== "" && registry === internalRegistry;
  if (digest) {
    return andThen<Image | undefined, Resolution>(find(cluster.images, readsThrough, digest), (image) =>
      image ? { reference, image: factsOf(image), isIntegrated } : { reference, failure: "no Image has its digest" },
    );
  }
  const isLocalName = allNamesLocal || (registry === "" && reference.namespace === "");
  if ((!isIntegrated && !isLocalName) || name === "" || name.includes("/")) {
    return { reference, failure: "it has no digest and names no image stream" };
  }
  const namespace = (!allNamesLocal && reference.namespace) || around.namespace;
  return andThen<ImageStream | undefined, Resolution>(find(cluster.streams, readsThrough, name, namespace), (stream) =>
    stream
      ? throughStream(stream, reference, isLocalName, around)
      : { reference, failure: `there is no image stream ${namespace}/${name}` },
  );
}
