// Image references as OpenShift splits them.
import { splitImage } from "../../../sdk/kube.ts";

/** Absent parts are empty. */
export interface ImageReference {
  readonly registry: string;
  readonly namespace: string;
  /** All of the path after the namespace. */
  readonly name: string;
  readonly tag: string;
  readonly digest: string;
}

const DOCKER_HUB = new Set(["", "docker.io", "index.docker.io", "registry-1.docker.io"]);

/** `undefined` if the text is no reference. */
export function parseReference(text: string): ImageReference | undefined {
  const split = splitImage(text);
  if (!split || text.startsWith("[")) return undefined;
  const { parts, tag, digest } = split;
  const hasPath = parts.length > 1;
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
