// The running Sluice as a tarball, so that a new project needs no registry to hold it.
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { create } from "tar/create";

const ROOT = new URL("../../../../", import.meta.url);

/** `npm pack` would run the build, which an installed copy cannot. */
export async function packSelf(): Promise<Buffer> {
  const { files } = JSON.parse(await readFile(new URL("package.json", ROOT), "utf8")) as { files: string[] };
  const options = { cwd: fileURLToPath(ROOT), prefix: "package", gzip: true, portable: true, noMtime: true };
  return buffer(create({ ...options, follow: true }, ["package.json", "LICENSE", ...files]));
}
