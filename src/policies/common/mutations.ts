// From a mutation's expression to an edit of the object.
import {
  Budget,
  CelError,
  entriesOf,
  isMap,
  JSON_PATCH,
  listOf,
  OBJECT,
  structOf,
  toJson,
  type Activation,
  type Environment,
  type Program,
  type Value,
} from "../../cel/index.ts";
import type { JsonObject } from "../../kube/json.ts";
import { below, MutationError, type Spot } from "./errors.ts";
import type { Expressions } from "./expressions.ts";
import type { MutationSpec } from "./fields.ts";
import { applyJsonPatch, type JsonPatch } from "./json-patch.ts";
import { applyConfiguration } from "./merge.ts";
import type { Schema } from "./schemas/schema.ts";
import { POLICY_BUDGET } from "./validations.ts";

export interface Mutation {
  readonly isPatch: boolean;
  readonly program: Program;
}

export function compileMutations(
  expressions: Expressions,
  environment: Environment,
  given: readonly MutationSpec[],
  at: Spot,
): Mutation[] {
  return given.map((spec, index) => {
    const isPatch = spec.patchType === "JSONPatch";
    const { expression } = isPatch ? spec.jsonPatch : spec.applyConfiguration;
    const spot = below(at, index, isPatch ? "jsonPatch" : "applyConfiguration", "expression");
    return {
      isPatch,
      program: expressions.compile(environment, expression, spot, [isPatch ? listOf(JSON_PATCH) : OBJECT]),
    };
  });
}

/** A nested `Object{}` is named for its place. */
function checkNames(value: Value | undefined, place: string): void {
  if (Array.isArray(value)) return value.forEach((item: Value) => checkNames(item, place));
  const struct = structOf(value);
  if (struct && struct.name !== place) throw new MutationError(`${struct.name}{} stands where ${place}{} belongs`);
  const fields = struct?.fields ?? value;
  if (fields === undefined || !isMap(fields)) return;
  for (const [key, child] of entriesOf(fields))
    if (typeof child === "object") checkNames(child, `${place}.${key as string}`);
}

/**
 * Edits `object`, or throws a `MutationError` or an `UndecodableError` and leaves it as it was.
 * True if more than its metadata may have changed.
 */
export function applyMutation(
  { isPatch, program }: Mutation,
  activation: Activation,
  object: JsonObject,
  schema: Schema,
  { budget = new Budget(POLICY_BUDGET), ...options }: { budget?: Budget; replacesAtomic?: boolean } = {},
): boolean {
  const value = program.evaluate(activation, budget);
  if (value instanceof CelError) throw new MutationError(value.message);
  const json = toJson(value, budget);
  if (json instanceof CelError) throw new MutationError(json.message);
  if (!isPatch) {
    if (!structOf(value)) throw new MutationError("its result is no Object{}");
    checkNames(value, OBJECT.name);
    applyConfiguration(object, json as JsonObject, schema, options);
    return Object.keys(json as JsonObject).some((key) => key !== "metadata");
  }
  for (const operation of Array.isArray(value) ? (value as Value[]) : [null]) {
    const { name, fields } = structOf(operation) ?? {};
    if (name !== JSON_PATCH.name) throw new MutationError("its result is no list of JSONPatch{}");
    const written = structOf(fields?.value);
    if (written) checkNames(fields?.value, written.name);
  }
  const patch = json as JsonPatch[];
  if (patch.some(({ path = "", from = "" }) => typeof path !== "string" || typeof from !== "string"))
    throw new MutationError("the path and from of a JSONPatch must be strings");
  applyJsonPatch(object, patch, schema);
  return patch.some(({ op, path }) => op === "move" || !path?.startsWith("/metadata/"));
}
