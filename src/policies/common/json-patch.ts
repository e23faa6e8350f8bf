// JSON Patch as the API server applies it: a list's index may count from its end, and `replace` adds a missing key.
import { cloneJson, equalJson, isObject, own, setOwn, stringifyJson, type JsonObject } from "../../kube/json.ts";
import { MutationError, UndecodableError } from "./errors.ts";
import { childOf, typeFault, type Schema } from "./schemas/schema.ts";

export interface JsonPatch {
  readonly op?: string;
  readonly path?: string;
  readonly from?: string;
  readonly value?: unknown;
}

const MAX_COPIED_MIB = 3;

const stepsOf = (pointer: string) =>
  pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));

/** `room` is the number of positions that the step may name. */
function indexIn(room: number, step: string): number | undefined {
  const index = /^[+-]?\d+$/.test(step) ? Number(step) : Infinity;
  return index >= room || index < -room ? undefined : index < 0 ? index + room : index;
}

const stepInto = (value: unknown, step: string): unknown =>
  Array.isArray(value) ? value[indexIn(value.length, step) ?? -1] : isObject(value) ? own(value, step) : undefined;

class Patcher {
  readonly #undo: (() => void)[] = [];
  /** Something was written that its place's type may not allow. */
  isSuspect = false;
  #copied = 0;

  constructor(
    private readonly root: JsonObject,
    private readonly schema: Schema | undefined,
  ) {}

  /** False if it is a test that fails. */
  apply({ op, path = "", from = "", value = null }: JsonPatch): boolean {
    if (op === "test") return equalJson(this.#read(path), value);
    if (op === "add") this.#write(path, value, 0);
    else if (op === "replace" && path === "") this.#replaceRoot(value);
    else if (op === "replace") this.#write(path, value, 1);
    else if (op === "remove") this.#remove(path);
    else if (op === "move") this.#write(path, this.#remove(from), 0);
    else if (op === "copy") this.#write(path, this.#copy(from), 0);
    else throw new MutationError(`JSON Patch has no operation ${JSON.stringify(op ?? "")}`);
    return true;
  }

  undo(): void {
    for (const step of this.#undo.reverse()) step();
  }

  #locate(pointer: string): [parent: JsonObject | unknown[], step: string] {
    const steps = stepsOf(pointer);
    const last = steps.pop();
    const parent = steps.reduce(stepInto, this.root);
    if (last !== undefined && (isObject(parent) || Array.isArray(parent))) return [parent, last];
    throw new MutationError(`the path ${JSON.stringify(pointer)} leads through something that does not exist`);
  }

  #index(room: number, step: string, pointer: string): number {
    const index = indexIn(room, step);
    if (index === undefined) throw new MutationError(`the path ${pointer} names no position in its list`);
    return index;
  }

  #read(pointer: string): unknown {
    if (pointer === "") return this.root;
    const [parent, step] = this.#locate(pointer);
    return (Array.isArray(parent) ? parent[this.#index(parent.length, step, pointer)] : own(parent, step)) ?? null;
  }

  #copy(pointer: string): unknown {
    const value = this.#read(pointer);
    // Each copy of the whole into itself doubles it.
    if ((this.#copied += stringifyJson(value).length) > MAX_COPIED_MIB * 1024 * 1024)
      throw new MutationError(`a patch may copy at most ${MAX_COPIED_MIB} MiB`);
    return cloneJson(value);
  }

  #write(pointer: string, value: unknown, replaced: 0 | 1): void {
    const [parent, step] = this.#locate(pointer);
    if (Array.isArray(parent)) {
      const at = step === "-" && !replaced ? parent.length : this.#index(parent.length + 1 - replaced, step, pointer);
      const old = parent.splice(at, replaced, value);
      this.#undo.push(() => parent.splice(at, 1, ...old));
    } else this.#set(parent, step, value);
    if (!this.schema) return;
    const schema = stepsOf(pointer).reduce<Schema | undefined>((it, key) => it && childOf(it, key), this.schema);
    this.isSuspect ||= !schema || typeFault(schema, value, "") !== undefined;
  }

  #remove(pointer: string): unknown {
    const [parent, step] = this.#locate(pointer);
    if (!Array.isArray(parent)) {
      if (Object.hasOwn(parent, step)) return this.#set(parent, step, undefined);
      throw new MutationError(`there is nothing at ${pointer} to remove`);
    }
    const at = this.#index(parent.length, step, pointer);
    const [old] = parent.splice(at, 1);
    this.#undo.push(() => parent.splice(at, 0, old));
    return old;
  }

  #replaceRoot(value: unknown): void {
    if (!isObject(value)) throw new MutationError("only an object can replace the whole object");
    for (const key of Object.keys({ ...this.root, ...value })) this.#set(this.root, key, own(value, key));
    this.isSuspect = true;
  }

  /** Returns the old value. */
  #set(object: JsonObject, key: string, value: unknown): unknown {
    const put = (it: unknown) => (it === undefined ? delete object[key] : setOwn<unknown>(object, key, it));
    const old = own(object, key);
    put(value);
    this.#undo.push(() => put(old));
    return old;
  }
}

/**
 * Edits `object`, which takes the patch's values. It is left as it was after an error, and after a `test` that fails.
 * With a schema, the result must fit it.
 */
export function applyJsonPatch(object: JsonObject, patch: readonly JsonPatch[], schema?: Schema): void {
  const patcher = new Patcher(object, schema);
  try {
    if (!patch.every((operation) => patcher.apply(operation))) return patcher.undo();
  } catch (error) {
    patcher.undo();
    throw error;
  }
  if (!schema || !patcher.isSuspect) return;
  const result = cloneJson(object);
  patcher.undo();
  const fault = typeFault(schema, result, "object", object);
  if (fault) throw new UndecodableError(`after the patch, ${fault}`);
  new Patcher(object, undefined).apply({ op: "replace", value: result });
}
