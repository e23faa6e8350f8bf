// From a CEL policy's documents to its plugin, or to the place of their fault.
import { InputError } from "../../base/errors.ts";
import { readObjects } from "../../documents/objects.ts";
import { parseJson } from "../../kube/json.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { FAMILIES } from "../../policies/catalogue.ts";
import { PolicyFault } from "../../policies/common/errors.ts";
import type { Family } from "../../policies/family.ts";
import type { Plugin } from "../../sdk/plugin.ts";
import type { CelSource } from "../spec.ts";
import { identityOf, titleOf } from "./gather.ts";

/** The file is read again, so that no plan has to carry the place of every field. */
async function placeInFile(file: string, object: StoredObject, { at, before }: PolicyFault) {
  const { objects = [] } = await readObjects(file).catch(() => ({ objects: undefined }));
  const written = objects.find(({ value }) => identityOf(value as StoredObject) === identityOf(object));
  return written?.positionOf && `${file}:${written.positionOf(at.path, before)}`;
}

/** Gives a `PolicyFault` of `compile` its place, as an `InputError`. */
export async function placed<T>({ json, places }: CelSource, compile: (documents: StoredObject[]) => T): Promise<T> {
  const documents = parseJson(json) as StoredObject[];
  try {
    return compile(documents);
  } catch (error) {
    if (!(error instanceof PolicyFault)) throw error;
    const object = documents[error.at.document] as StoredObject;
    const { file, place } = places[error.at.document] ?? {};
    const exact = file === undefined ? undefined : await placeInFile(file, object, error);
    throw new InputError(`${exact ?? place}: ${titleOf(object)}: ${error.message}`);
  }
}

const loaded = new Map<string, ReturnType<Family["load"]>>();

/** A fault is an `InputError`. */
export async function compilePolicy(source: CelSource): Promise<Plugin> {
  const { family, settings } = source;
  const loading = loaded.get(family) ?? (FAMILIES.find(({ prefix }) => prefix === family) as Family).load();
  loaded.set(family, loading);
  const { default: make } = await loading;
  return placed(source, (documents) => make(documents, settings));
}
