import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { unreadable } from "../documents/read.ts";
import { InputError } from "../base/errors.ts";

/** The most that `limits.maxBodyMiB` can be. */
const MAX_LINE_MIB = 256;
const LOG_NAME = /^[^.].*\.(?:jsonl?|log)(?:\.gz)?$/;

export interface Line {
  readonly number: number;
  readonly text: string;
  readonly isEnded: boolean;
}

/** The path itself, or the logs in the folder. Their names begin with their time, so this is oldest first. */
export async function logFiles(path: string): Promise<string[]> {
  try {
    if (!(await stat(path)).isDirectory()) return [path];
    const names = (await readdir(path)).filter((name) => LOG_NAME.test(name));
    return names.sort().map((name) => join(path, name));
  } catch (error) {
    throw unreadable(path, error);
  }
}

function open(file: string): Readable {
  const bytes = createReadStream(file);
  // That flush gives what a stream holds up to a cut. Errors reach the reader through the stream.
  return file.endsWith(".gz")
    ? pipeline(bytes, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => undefined)
    : bytes;
}

/** Unlike readline, it reads no further ahead than one chunk, and tells whether the last line was finished. */
export async function* linesOf(file: string): AsyncGenerator<Line> {
  const decoder = new TextDecoder();
  let number = 1;
  let begun = "";
  for await (const chunk of open(file)) {
    const parts = decoder.decode(chunk as Buffer, { stream: true }).split("\n");
    const rest = parts.pop() as string;
    for (const part of parts) {
      yield { number: number++, text: begun + part, isEnded: true };
      begun = "";
    }
    begun += rest;
    if (begun.length > MAX_LINE_MIB * 2 ** 20)
      throw new InputError(`${file}:${number}: a line may be at most ${MAX_LINE_MIB} MiB`);
  }
  yield { number, text: begun, isEnded: false };
}
