import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { HEADER } from "./format.ts";

const OWN_NAME = /^sluice-\d{8}T\d{9}Z-[\da-f]{12}\.jsonl$/;
const FILES = 16;

const newName = () =>
  `sluice-${new Date().toISOString().replace(/[-:.]/g, "")}-${randomBytes(6).toString("hex")}.jsonl`;

/**
 * Rotating files within a bound. The folder itself is the only state, so earlier runs and other replicas are counted
 * without a lock. Calls block: the thread is the recorder's own, and a slow disk must not take up libuv's shared ones.
 */
export class RecordingFolder {
  readonly fileBytes: number;
  readonly #directory: string;
  readonly #maxBytes: number;
  #file: { readonly fd: number; readonly path: string; size: number } | undefined;

  constructor(directory: string, maxBytes: number) {
    this.#directory = directory;
    this.#maxBytes = maxBytes;
    this.fileBytes = Math.floor(maxBytes / FILES);
  }

  /** Shows at the start whether the folder can be written, and applies a bound that has been lowered. */
  prepare(): void {
    fs.mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
    fs.accessSync(this.#directory, fs.constants.W_OK);
    this.#makeRoom(0);
  }

  /** Writes all of the lines, or throws and leaves none. */
  append(lines: Buffer): void {
    try {
      fs.mkdirSync(this.#directory, { recursive: true, mode: 0o700 });
      this.#makeRoom(HEADER.length + lines.length);
      const file = this.#fileFor(lines.length);
      const bytes = file.size === 0 ? Buffer.concat([Buffer.from(HEADER), lines]) : lines;
      fs.appendFileSync(file.fd, bytes);
      file.size += bytes.length;
    } catch (error) {
      this.#takeBack();
      throw error;
    }
    // Another replica may have counted on the same room.
    this.#makeRoom(0);
  }

  close(): void {
    const file = this.#file;
    this.#file = undefined;
    if (file) fs.closeSync(file.fd);
  }

  #fileFor(bytes: number) {
    // The file may have been deleted by another replica, or moved away by a person.
    if (this.#file && (this.#file.size + bytes > this.fileBytes || !fs.existsSync(this.#file.path))) this.close();
    if (this.#file) return this.#file;
    const path = join(this.#directory, newName());
    return (this.#file = { fd: fs.openSync(path, "ax", 0o600), path, size: 0 });
  }

  /** A full disk takes part of a write, and would otherwise gain an empty file at each attempt. */
  #takeBack(): void {
    const file = this.#file;
    try {
      if (file?.size === 0) fs.rmSync(file.path, { force: true });
      else if (file) fs.ftruncateSync(file.fd, file.size);
    } finally {
      this.close();
    }
  }

  #makeRoom(bytes: number): void {
    const files = fs
      .readdirSync(this.#directory)
      .filter((name) => OWN_NAME.test(name))
      .sort()
      .flatMap((name) => {
        const path = join(this.#directory, name);
        const stats = fs.statSync(path, { throwIfNoEntry: false });
        return stats ? { path, size: stats.size, writtenMs: stats.mtimeMs } : [];
      })
      .sort((left, right) => left.writtenMs - right.writtenMs);
    let total = files.reduce((sum, { size }) => sum + size, bytes);
    for (const { path, size } of files) {
      if (total <= this.#maxBytes) return;
      fs.rmSync(path, { force: true });
      if (path === this.#file?.path) this.close();
      total -= size;
    }
  }
}
