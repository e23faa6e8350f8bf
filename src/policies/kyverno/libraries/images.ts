import { BOOL, CelError, fn, method, opaqueType, spend, STRING, type Library } from "../../../cel/index.ts";
import { equalJson } from "../../../kube/json.ts";
import { parseImage } from "../../../kube/images.ts";

export interface Reference {
  readonly registry: string;
  readonly repository: string;
  /** Empty beside a digest. */
  readonly tag: string;
  readonly digest: string;
}

const IMAGE = opaqueType<Reference>("kyverno.Image", { equals: equalJson });
const STEPS_TO_PARSE = 100;

/** Kyverno calls Docker Hub `index.docker.io`. */
export function referenceOf(text: string): Reference | undefined {
  const image = parseImage(text);
  if (!image) return undefined;
  const { registry, repository, tag = "", digest = "" } = image;
  return {
    registry: registry === "docker.io" ? "index.docker.io" : registry,
    repository,
    tag: digest ? "" : tag,
    digest,
  };
}

function parse(text: string): Reference | CelError {
  spend(STEPS_TO_PARSE + text.length);
  return referenceOf(text) ?? new CelError("the text is no image reference");
}

export const IMAGES: Library = {
  overloads: [
    fn("image", [STRING], IMAGE, parse),
    fn("parseImageReference", [STRING], IMAGE, parse),
    fn("isImage", [STRING], BOOL, (text) => !(parse(text) instanceof CelError)),
    ...(["registry", "repository", "tag", "digest"] as const).map((part) =>
      method(part, [IMAGE], STRING, (image) => image[part]),
    ),
    method("identifier", [IMAGE], STRING, ({ tag, digest }) => digest || tag),
    method("containsDigest", [IMAGE], BOOL, ({ digest }) => digest !== ""),
  ],
};
