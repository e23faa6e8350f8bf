import { fn, type Library } from "../overload.ts";
import { DYN, STRING, structType } from "../types.ts";
import { SCANS } from "./strings.ts";

export const OBJECT = structType("Object");
export const JSON_PATCH = structType("JSONPatch", { op: STRING, path: STRING, from: STRING, value: DYN });

/** `Object{}`, `Object.any.path{}`, `JSONPatch{}` and `jsonpatch.escapeKey`. `structOf` opens what they make. */
export const MUTATION: Library = {
  overloads: [
    fn("jsonpatch.escapeKey", [STRING], STRING, (key) => key.replaceAll("~", "~0").replaceAll("/", "~1"), SCANS),
  ],
  struct(name) {
    if (name.startsWith(`${OBJECT.name}.`)) return structType(name);
    return [OBJECT, JSON_PATCH].find((type) => type.name === name);
  },
};
