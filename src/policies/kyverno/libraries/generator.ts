import { BOOL, CelError, DYN, fn, listOf, plainJson, STRING, type Library, type Value } from "../../../cel/index.ts";
import type { Host } from "../host.ts";
import { HOSTED, withLowerCase } from "./hosted.ts";

const OPTIONS = { ...HOSTED, volatile: true };

/** It only notes the objects. */
function apply(namespace: string, given: readonly Value[], host: Host): boolean | CelError {
  const objects = plainJson(given);
  if (objects instanceof CelError) return objects;
  for (const object of objects as unknown[]) host.applied.push({ namespace, object });
  return true;
}

const applyAtHome = (given: readonly Value[], host: Host) => apply(host.home ?? "", given, host);

export const generatorLibrary = (isNamespaced: boolean): Library => ({
  overloads: withLowerCase([
    fn("generator.Apply", [STRING, listOf(DYN)], BOOL, apply, OPTIONS),
    ...(isNamespaced ? [fn("generator.Apply", [listOf(DYN)], BOOL, applyAtHome, OPTIONS)] : []),
  ]),
});
