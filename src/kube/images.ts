// Image references. No pattern here can match a text in two ways, so each runs in linear time.

const MAX_REPOSITORY_LENGTH = 255;
const HOST = /^(?:[a-z\d]+(?:(?:\.|-+)[a-z\d]+)*|\[[\da-f:]+\])(?::\d+)?$/i;
const COMPONENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-fA-F]{64}|sha384:[\da-fA-F]{96}|sha512:[\da-fA-F]{128})$/;

function cut(text: string, at: number): [string, string | undefined] {
  return at < 0 ? [text, undefined] : [text.slice(0, at), text.slice(at + 1)];
}

/** The parts as written, with the name cut at each slash. `undefined` if the text is no reference. */
export function splitImage(text: string): { parts: string[]; tag?: string; digest?: string } | undefined {
  const [tagged, digest] = cut(text, text.indexOf("@"));
  const [name, tag] = cut(tagged, tagged.indexOf(":", tagged.lastIndexOf("/") + 1));
  if (name.length > MAX_REPOSITORY_LENGTH) return undefined;
  if ((tag !== undefined && !TAG.test(tag)) || (digest !== undefined && !DIGEST.test(digest))) return undefined;
  const parts = name.split("/");
  const isPart = (part: string, at: number) =>
    COMPONENT.test(part) || (at === 0 && parts.length > 1 && HOST.test(part));
  return parts.every(isPart) ? { parts, tag, digest } : undefined;
}

export interface Image {
  /** In lower case, with its port. */
  readonly registry: string;
  readonly repository: string;
  /** Absent only beside a digest. */
  readonly tag?: string;
  readonly digest?: string;
}

/** What a runtime would pull: `nginx` is `docker.io`, `library/nginx` and `latest`. `undefined` if it is no reference. */
export function parseImage(text: string | null | undefined): Image | undefined {
  const split = splitImage(text ?? "");
  if (!split) return undefined;
  const { parts, digest, tag = digest ? undefined : "latest" } = split;
  const host =
    parts.length > 1 && /[.:A-Z]|^localhost$/.test(parts[0] ?? "") ? parts.shift()?.toLowerCase() : undefined;
  const registry = host === undefined || host === "index.docker.io" ? "docker.io" : host;
  if (registry === "docker.io" && parts.length === 1) parts.unshift("library");
  return { registry, repository: parts.join("/"), tag, digest };
}
