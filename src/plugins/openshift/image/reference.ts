// Image references as OpenShift splits them. No pattern here can match a text in two ways, so each runs in linear time.

/** Absent parts are empty. */
export interface ImageReference {
  readonly registry: string;
  readonly namespace: string;
  /** All of the path after the namespace. */
  readonly name: string;
  readonly tag: string;
  readonly digest: string;
}

const MAX_REPOSITORY_LENGTH = 255;
const HOST = /^[a-z\d]+(?:(?:\.|-+)[a-z\d]+)*(?::\d+)?$/i;
const COMPONENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-fA-F]{64}|sha384:[\da-fA-F]{96}|sha512:[\da-fA-F]{128})$/;

const DOCKER_HUB = new Set(["", "docker.io", "index.docker.io", "registry-1.docker.io"]);

function cut(text: string, at: number): [string, string | undefined] {
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

/** `undefined` if the text is no reference. */
export function parseReference(text: string): ImageReference | undefined {
  const [tagged, digest] = cut(text, text.indexOf("@"));
  const [repository, tag] = cut(tagged, tagged.indexOf(":", tagged.lastIndexOf("/") + 1));
  if (repository.length > MAX_REPOSITORY_LENGTH) return undefined;
  if ((tag !== undefined && !TAG.test(tag)) || (digest !== undefined && !DIGEST.test(digest))) return undefined;
  const parts = repository.split("/");
  const hasPath = parts.length > 1;
  if (!parts.every((part, at) => COMPONENT.test(part) || (at === 0 && hasPath && HOST.test(part)))) return undefined;

  const [first = ""] = parts;
  // OpenShift takes a lone `example.com:5000` for a registry, and so also a lone `my.app:v1`.
  if (!hasPath && (first.includes(".") || first.startsWith("localhost"))) {
    return { registry: text, namespace: "", name: "", tag: "", digest: digest ?? "" };
  }
  const registry = /[.:]/.test(first) || first === "localhost" ? parts.shift() : undefined;
  const namespace = parts.length > 1 ? parts.shift() : undefined;
  return {
    registry: registry ?? "",
    namespace: namespace ?? "",
    name: parts.join("/"),
    tag: tag ?? "",
    digest: digest ?? "",
  };
}

/** A digest displaces the tag. */
export function printReference({ registry, namespace, name, tag, digest }: ImageReference): string {
  if (!name) return registry;
  const repository = [registry, namespace, name].filter(Boolean).join("/");
  return digest ? `${repository}@${digest}` : tag ? `${repository}:${tag}` : repository;
}

/** One spelling for all those that Docker's defaults make equal. */
export function shortestSpelling(reference: ImageReference): string {
  const short = { ...reference, tag: reference.tag === "latest" ? "" : reference.tag };
  if (!DOCKER_HUB.has(short.registry)) return printReference(short);
  const namespace = short.namespace === "library" ? "" : short.namespace;
  return printReference({ ...short, registry: "docker.io", namespace });
}
