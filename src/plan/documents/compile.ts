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

const loaded = new Map<string, ReturnType<Family["load"]>>();

/** A fault is an `InputError`. */
export async function compilePolicy({ family, json, settings, places }: CelSource): Promise<Plugin> {
  const documents = parseJson(json) as StoredObject[];
  const loading = loaded.get(family) ?? (FAMILIES.find(({ prefix }) => prefix === family) as Family).load();
  loaded.set(family, loading);
  try {
    return (await loading).default(documents, settings);
  } catch (error) {
    if (!(error instanceof PolicyFault)) throw error;
    const object = documents[error.at.document] as StoredObject;
    const { file, place } = places[error.at.document] ?? {};
    const exact = file === undefined ? undefined : await placeInFile(file, object, error);
    throw new InputError(`${exact ?? place}: ${titleOf(object)}: ${error.message}`);
  }
}
