// A folder that Sluice filled. A record beside the files holds the CA's key and what was written, so a file
// that somebody else has put there is told apart and never replaced.
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../base/errors.ts";
import {
  decodeMaterial,
  encodeMaterial,
  ENTRY_NAMES,
  isLaterFormat,
  NO_MATERIAL,
  sameMaterial,
  type Entries,
  type Material,
} from "./material.ts";
import { SERVING_FILES } from "./mounted.ts";
import { mergeMaterial, renew } from "./renewal.ts";
import { ageMs } from "./timing.ts";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import { salvage } from "../base/x509.ts";

const RECORD = "sluice-ca.json";
const LOCK = ".sluice-lock";
const STALE_LOCK_MS = 10_000;

const entriesSchema = z.partialRecord(z.enum(ENTRY_NAMES), z.string());
/** `previous` lets a write that was cut off between two files be finished. */
const recordSchema = z.object({ current: entriesSchema, previous: entriesSchema });

const hasCode = (error: unknown, code: string) => (error as NodeJS.ErrnoException).code === code;

async function readIfPresent(path: string): Promise<string | undefined> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if (hasCode(error, "ENOENT")) return undefined;
    throw new InputError(`cannot read ${path}: ${messageOf(error)}`);
  }
}

export async function readServingFiles(directory: string): Promise<Entries> {
  const files: Entries = {};
  for (const name of SERVING_FILES) files[name] = await readIfPresent(join(directory, name));
  return files;
}

async function replaceFile(path: string, text: string): Promise<void> {
  const draft = `${path}.new`;
  await writeFile(draft, text, { mode: path.endsWith(".crt") ? 0o644 : 0o600, flush: true });
  await rename(draft, path);
}

/** Processes may share the folder. `false` if another is writing. */
async function whileLocked(directory: string, write: () => Promise<boolean>): Promise<boolean> {
  const lock = join(directory, LOCK);
  const unlock = () => rm(lock, { recursive: true, force: true });
  await mkdir(directory, { recursive: true });
  try {
    await mkdir(lock);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
    const held = await stat(lock).catch(() => undefined);
    if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK_MS) await unlock();
    return false;
  }
  return write().finally(unlock);
}

async function hasLinks(directory: string): Promise<boolean> {
  const entries = await readdir(directory, { withFileTypes: true }).catch(() => []);
  return entries.some((entry) => entry.isSymbolicLink() && SERVING_FILES.some((name) => name === entry.name));
}

/** The function returned fills or renews the folder if it is Sluice's. `false` asks for another try. */
export function tendDirectory(directory: string, hosts: readonly string[], settings: CertificateSettings) {
  const recordPath = join(directory, RECORD);
  let decoded: { text: string | undefined; material: Material } = { text: undefined, material: NO_MATERIAL };

  return async (files: Entries, starting: boolean): Promise<boolean> => {
    const text = await readIfPresent(recordPath);
    const { current = {}, previous = {} } = salvage(() => recordSchema.parse(JSON.parse(text ?? ""))) ?? {};
    // Once running, a missing file is taken to be on its way back.
    const isOurs = SERVING_FILES.every((name) =>
      files[name] === undefined ? starting : files[name] === current[name] || files[name] === previous[name],
    );
    if (!isOurs || isLaterFormat(current) || (await hasLinks(directory))) return true;

    if (decoded.text !== text) decoded = { text, material: decodeMaterial(current) };
    const renewed = await renew(mergeMaterial(decoded.material, NO_MATERIAL), {
      hosts,
      settings,
      starting,
      // Nothing tells when ca.crt has been copied to its users, so they get half of the old root's remaining life.
      isEstablished: (root) =>
        ageMs(root) >= Math.max(settings.caLifetimeSeconds / 4, settings.propagationSeconds) * 1000,
    });
    const isWritten = SERVING_FILES.every((name) => files[name] === current[name]);
    if (isWritten && sameMaterial(renewed, decoded.material)) return true;

    const entries = encodeMaterial(renewed);
    return whileLocked(directory, async () => {
      if ((await readIfPresent(recordPath)) !== text) return false;
      await replaceFile(recordPath, JSON.stringify({ current: entries, previous: files }));
      for (const name of SERVING_FILES) await replaceFile(join(directory, name), entries[name]!);
      return true;
    }).catch((error: unknown) => {
      throw new InputError(`cannot write certificates to ${directory}: ${messageOf(error)}`);
    });
  };
}
