// The Kubernetes objects in users' files: single documents, Lists, typed lists and bare arrays.
import { InputError } from "../base/errors.ts";
import { isObject, type JsonObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import { manifestFiles } from "./files.ts";
import { faultAt, parseDocuments, readText, type SourceDocument } from "./read.ts";

/** `lineOf` takes paths from the object, also where that is an item of a list. */
export interface SourceObject extends SourceDocument {
  value: KubeObject & { apiVersion: string; kind: string };
}

export interface ParsedObjects {
  objects: SourceObject[];
  faults: InputError[];
}

/** A custom resource may be called `AllowList` too, but it has a name. */
const isList = ({ kind, metadata, items }: JsonObject) =>
  kind === "List" ||
  (typeof kind === "string" && kind.endsWith("List") && items !== undefined && !(isObject(metadata) && metadata.name));

function inside({ file, lineOf, positionOf }: SourceDocument, steps: PropertyKey[], value: unknown): SourceDocument {
  return {
    value,
    file,
    lineOf: (path = []) => lineOf([...steps, ...path]),
    positionOf: positionOf && ((path, before) => positionOf([...steps, ...path], before)),
  };
}

function identityFault(document: SourceDocument, object: JsonObject): InputError | undefined {
  for (const field of ["apiVersion", "kind"]) {
    if (!object[field]) return faultAt(document, [field], `the object has no ${field}`);
    if (typeof object[field] !== "string") return faultAt(document, [field], `${field} must be a string`);
  }
  const metadata = (object.metadata ??= {});
  if (!isObject(metadata)) return faultAt(document, ["metadata"], "metadata must be an object");
  const field = ["name", "namespace"].find((it) => typeof (metadata[it] ?? "") !== "string");
  return field ? faultAt(document, ["metadata", field], `metadata.${field} must be a string; quote it`) : undefined;
}

/** `itemType` is what the items of a typed list, such as a `PodList`, may leave out. */
function collect(document: SourceDocument, into: ParsedObjects, itemType?: JsonObject): void {
  const { value } = document;
  if (Array.isArray(value)) {
    value.forEach((item, at) => collect(inside(document, [at], item), into, itemType));
  } else if (!isObject(value)) {
    into.faults.push(faultAt(document, [], "expected a Kubernetes object, with apiVersion and kind"));
  } else if (isList(value)) {
    const kind = (value.kind as string).slice(0, -"List".length);
    const items = inside(document, ["items"], value.items ?? []);
    if (Array.isArray(items.value)) collect(items, into, kind ? { apiVersion: value.apiVersion, kind } : undefined);
    else into.faults.push(faultAt(items, [], "items must be a list"));
  } else {
    for (const field in itemType) value[field] ||= itemType[field];
    const fault = identityFault(document, value);
    if (fault) into.faults.push(fault);
    else into.objects.push(document as SourceObject);
  }
}

/** The objects that are written out at a path inside a document of another format. */
export function objectsAt(document: SourceDocument, path: PropertyKey[], value: unknown): ParsedObjects {
  const parsed: ParsedObjects = { objects: [], faults: [] };
  collect(inside(document, path, value), parsed);
  return parsed;
}

export function parseObjects(text: string, fileName: string): ParsedObjects {
  const { documents, faults } = parseDocuments(text, fileName);
  const parsed: ParsedObjects = { objects: [], faults };
  for (const document of documents) collect(document, parsed);
  return parsed;
}

/** Reads a file, or a folder and those below it. Only a path that cannot be listed throws; a bad file is a fault. */
export async function readObjects(path: string): Promise<ParsedObjects & { files: string[] }> {
  const parsed: ParsedObjects[] = [];
  const files = await manifestFiles(path);
  for (const file of files) {
    try {
      parsed.push(parseObjects(await readText(file), file));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      parsed.push({ objects: [], faults: [error] });
    }
  }
  return { files, objects: parsed.flatMap((it) => it.objects), faults: parsed.flatMap((it) => it.faults) };
}
