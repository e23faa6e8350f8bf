// An image's manifest and config, read from its registry with no credentials.
import { createHash } from "node:crypto";
import { referenceOf } from "../libraries/images.ts";
import type { Send } from "./exchange.ts";

interface Manifest {
  readonly manifests?: readonly { digest: string; platform?: { os?: string; architecture?: string } }[];
  readonly config?: { readonly digest: string };
}

const MANIFEST_TYPES = [
  "application/vnd.oci.image.index.v1+json",
  "application/vnd.oci.image.manifest.v1+json",
  "application/vnd.docker.distribution.manifest.list.v2+json",
  "application/vnd.docker.distribution.manifest.v2+json",
];

async function tokenFor(challenge: string, repository: string, send: Send): Promise<string> {
  const parameter = (name: string) => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const query = new URLSearchParams({ service: parameter("service"), scope: `repository:${repository}:pull` });
  const { status, bytes } = await send({ method: "GET", url: `${parameter("realm")}?${String(query)}`, headers: {} });
  if (status !== 200) throw new Error(`the registry gives no token for ${repository} without credentials`);
  const { token, access_token } = JSON.parse(bytes.toString()) as Record<string, string>;
  return token ?? access_token ?? "";
}

export async function imageData(image: string, send: Send): Promise<object> {
  const reference = referenceOf(image);
  if (!reference) throw new Error("the text is no image reference");
  const { registry, repository, tag } = reference;
  // As container tools do, it expects no TLS of a registry on the same machine.
  const scheme = /^(?:localhost|127\.0\.0\.1)(?::|$)/.test(registry) ? "http" : "https";
  const headers: Record<string, string> = { accept: MANIFEST_TYPES.join() };

  async function read(folder: string, name: string): Promise<{ json: Manifest; digest: string }> {
    const url = `${scheme}://${registry}/v2/${repository}/${folder}/${encodeURIComponent(name).replace("%3A", ":")}`;
    const { status, headers: got, bytes } = await send({ method: "GET", url, headers });
    const challenge = String(got["www-authenticate"]);
    if (status === 401 && !headers.authorization && /^bearer /i.test(challenge)) {
      headers.authorization = `Bearer ${await tokenFor(challenge, repository, send)}`;
      return read(folder, name);
    }
    if (status !== 200) throw new Error(`${registry} answers ${status} for ${repository}`);
    const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
    if (name.startsWith("sha256:") && name !== digest) throw new Error(`${registry} sent something other than ${name}`);
    return { json: JSON.parse(bytes.toString()) as Manifest, digest };
  }

  const { json: top, digest } = await read("manifests", reference.digest || tag);
  const chosen = top.manifests?.find(({ platform }) => platform?.os === "linux" && platform.architecture === "amd64");
  const manifest = chosen ? (await read("manifests", chosen.digest)).json : top;
  if (!manifest.config) throw new Error(`${repository} has no image for linux/amd64`);
  const { json: config } = await read("blobs", manifest.config.digest);
  const resolvedImage = `${registry}/${repository}${tag && `:${tag}`}@${digest}`;
  const imageIndex = chosen ? top : null;
  return { image, resolvedImage, registry, repository, tag, digest, imageIndex, manifest, config };
}
