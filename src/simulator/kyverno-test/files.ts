// The files that one test names. Each is read once.
import { dirname, isAbsolute, join } from "node:path";
import type * as z from "zod";
import { InputError } from "../../base/errors.ts";
import { objectsAt, readObjects, type ParsedObjects, type SourceObject } from "../../documents/objects.ts";
import { faultAt, readDocuments, type SourceDocument } from "../../documents/read.ts";
import { readAs } from "./format.ts";

function sound({ objects, faults }: ParsedObjects): SourceObject[] {
  if (faults[0]) throw faults[0];
  return objects;
}

export class Files {
  readonly #read = new Map<string, Promise<SourceObject[]>>();

  constructor(private readonly test: SourceDocument) {}

  async objects(paths: readonly string[]): Promise<SourceObject[]> {
    const objects: SourceObject[][] = [];
    for (const path of new Set(paths)) {
      const reading = this.#read.get(path) ?? readObjects(this.#beside(path)).then(sound);
      this.#read.set(path, reading);
      objects.push(await reading);
    }
    return objects.flat();
  }

  async document(path: string): Promise<SourceDocument> {
    const [first, second] = await readDocuments(this.#beside(path));
    if (first && !second) return first;
    throw new InputError(`${this.#beside(path)}: expected one document`);
  }

  /** With the objects of its `spec.resources`. */
  async settings<T>(schema: z.ZodType<T>, path: string): Promise<[T, SourceObject[]]> {
    const document = await this.document(path);
    const settings = readAs(schema, document);
    const { resources = [] } = (settings as { spec?: { resources: unknown[] } }).spec ?? {};
    return [settings, sound(objectsAt(document, ["spec", "resources"], resources))];
  }

  #beside(path: string): string {
    if (/^https?:\/\//.test(path)) throw faultAt(this.test, [], "a test reads only local files, and this names a URL");
    return isAbsolute(path) ? path : join(dirname(this.test.file), path);
  }
}
