// Reading fields and items, for the cases that generated code does not settle itself.
import { own } from "../../kube/json.ts";
import { OPTIONAL } from "../types.ts";
import { wholeIn } from "./compare.ts";
import { isMap, lookUp } from "./maps.ts";
import {
  Boxed,
  CelError,
  doubleIn,
  holds,
  isList,
  NotJson,
  optional,
  type Outcome,
  structOf,
  typeOf,
} from "./value.ts";
import type { Value } from "./value.ts";

function itemAt(list: readonly Value[], key: Value): Outcome | undefined {
  const at = Number(wholeIn(key) ?? doubleIn(key));
  if (Number.isInteger(at)) return at >= 0 ? list[at] : undefined;
  return new CelError(`a list's index must be a whole number, and this is of type ${typeOf(key).name}`);
}

/** What a container has under a key, or `undefined`. A value that is no container has nothing. */
export function find(container: Outcome | undefined, key: Outcome): Outcome | undefined {
  if (container === undefined || container instanceof CelError) return container;
  if (holds(OPTIONAL, container)) return find(container.celValue, key);
  if (key instanceof CelError) return key;
  if (isList(container)) return itemAt(container, key);
  if (isMap(container)) return lookUp(container, key);
  if (!(container instanceof Boxed) || typeof key !== "string") return undefined;
  return container.celType.traits?.field?.(container.celValue, key) ?? own(structOf(container)?.fields, key);
}

/** `find`, when it is known that the container has no such property in JavaScript. */
export function findUnseen(container: Outcome | undefined, field: string): Outcome | undefined {
  return container instanceof NotJson || Array.isArray(container) ? find(container, field) : undefined;
}

/** `container[key]`. Only a key that the expression spells out is named in the error: another may be a secret. */
export function read(container: Outcome, key: Outcome, isSpelt: boolean): Outcome {
  const found = find(container, key);
  if (holds(OPTIONAL, container)) return optional(found);
  if (found !== undefined) return found;
  if (isList(container)) return new CelError(`index out of bounds: the list has ${container.length} items`);
  return new CelError(isSpelt && typeof key === "string" ? `no such key: ${key}` : "no such key");
}

/** What an optional holds. Any other value stands for itself. */
export const heldBy = (value: Outcome): Outcome | undefined => (holds(OPTIONAL, value) ? value.celValue : value);
