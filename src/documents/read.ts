// Users' YAML and JSON files, read as kubectl reads them.
import { createReadStream, readFileSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError, messageOf } from "../base/errors.ts";
import { noteInput } from "../base/inputs.ts";
import { parseJsonDocuments } from "./json.ts";
import { type ParsedDocuments, type Reading, type SourceDocument, SourceText } from "./source.ts";
import { parseYamlDocuments } from "./yaml.ts";

export type { ParsedDocuments, SourceDocument };

const MIB = 1024 * 1024;

const MAX_FILE_BYTES = 256 * MIB;

/** Lower, because YAML's syntax tree takes many times the memory of its text. */
export const MAX_YAML_BYTES = 16 * MIB;

/** Empty documents are left out. A bad document does not keep the others from being read. */
export function parseDocuments(text: string, fileName: string, { strict = false }: Reading = {}): ParsedDocuments {
  // Files that were joined keep their byte order marks.
  const plain = text
    .replace(/\r\n?/g, "\n")
    .replace(/^\uFEFF/, "")
    .replace(/^(---.*\n)\uFEFF/gm, "$1");
  const source = new SourceText(fileName, plain, strict);
  const fitsYaml = Buffer.byteLength(source.text) <= MAX_YAML_BYTES;
  if (/^\s*[{[]/.test(source.text)) {
    const parsed = parseJsonDocuments(source);
    // YAML may open with a bracket too, but would misread a slip in JSON, such as a // comment, in silence.
    if (parsed.faults.length === 0 || /\.json$/i.test(fileName) || !fitsYaml) return parsed;
  }
  if (fitsYaml) return parseYamlDocuments(source);
  const advice = `split it, or use JSON, which may be ${MAX_FILE_BYTES / MIB} MiB`;
  const fault = new InputError(`${fileName}: a YAML file may be at most ${MAX_YAML_BYTES / MIB} MiB; ${advice}`);
  return { documents: [], faults: [fault] };
}

export function unreadable(path: string, error: unknown): InputError {
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
  return new InputError(`${path}: cannot be read: ${cause ?? messageOf(error)}`);
}

/** A stream costs more than reading a small file does. */
function chunksOf(path: string): Iterable<Buffer> | AsyncIterable<Buffer> {
  const stats = statSync(path);
  return stats.isFile() && stats.size < MIB ? [readFileSync(path)] : createReadStream(path, { highWaterMark: MIB });
}

/** The path may be a pipe, whose size is not known beforehand. With `stream`, the path only names it. */
export async function readText(
  path: string,
  { strict = false, stream }: Reading & { stream?: AsyncIterable<Buffer> } = {},
): Promise<string> {
  noteInput(path);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of stream ?? chunksOf(path)) {
      if ((bytes += chunk.length) > MAX_FILE_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw unreadable(path, error);
  }
  if (bytes > MAX_FILE_BYTES) {
    throw new InputError(`${path}: a file may be at most ${MAX_FILE_BYTES / MIB} MiB; split it`);
  }
  const content = Buffer.concat(chunks);
  try {
    return new TextDecoder(getBOMEncoding(content) ?? "utf-8", { fatal: strict }).decode(content);
  } catch {
    throw new InputError(`${path}: not UTF-8 text; save it as UTF-8`);
  }
}

/** Throws the first fault. */
export async function readDocuments(path: string, reading?: Reading): Promise<SourceDocument[]> {
  const { documents, faults } = parseDocuments(await readText(path, reading), path, reading);
  if (faults[0]) throw faults[0];
  return documents;
}

/** An error about a field of a document that was read well, naming its file and line. */
export function faultAt(document: SourceDocument, path: readonly PropertyKey[], cause: string): InputError {
  return new InputError(`${document.file}:${document.lineOf(path)}: ${cause}`);
}
