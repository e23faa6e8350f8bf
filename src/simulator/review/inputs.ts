import { manifestFiles } from "../../documents/files.ts";
import { parseObjects, type SourceObject } from "../../documents/objects.ts";
import { readText } from "../../documents/read.ts";
import { InputError } from "../../base/errors.ts";

const STDIN = "stdin";

/** Input that could not be judged. */
export interface Broken {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  readonly message: string;
}

export interface Inputs {
  readonly manifests: SourceObject[];
  readonly broken: Broken[];
}

/** The readers put the place before the cause. */
function brokenIn(file: string, error: unknown): Broken {
  if (!(error instanceof InputError)) throw error;
  const rest = error.message.startsWith(`${file}:`) ? error.message.slice(file.length) : "";
  const [, line, column, message = error.message] = /^(?::(\d+))?(?::(\d+))?: (.*)/s.exec(rest) ?? [];
  return { file, line: Number(line) || undefined, column: Number(column) || undefined, message };
}

/** Reads all that can be read. A file that is named twice is read once. */
export async function readInputs(paths: readonly string[]): Promise<Inputs> {
  const { manifests, broken }: Inputs = { manifests: [], broken: [] };
  const seen = new Set<string>();
  for (const path of new Set(paths)) {
    const files =
      path === "-" ? [STDIN] : await manifestFiles(path).catch((error) => void broken.push(brokenIn(path, error)));
    for (const file of files ?? []) {
      if (seen.has(file)) continue;
      seen.add(file);
      try {
        const { objects, faults } = parseObjects(
          await readText(file, { stream: path === "-" ? process.stdin : undefined }),
          file,
        );
        for (const object of objects) manifests.push(object);
        for (const fault of faults) broken.push(brokenIn(file, fault));
      } catch (error) {
        broken.push(brokenIn(file, error));
      }
    }
  }
  // A generator that failed upstream in a pipe must not pass for a clean result.
  if (manifests.length + broken.length === 0)
    broken.push({ file: paths[0] === "-" ? STDIN : (paths[0] ?? ""), message: "there are no manifests to review" });
  return { manifests, broken };
}
