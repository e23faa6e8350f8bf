// The schemas of custom resources, from their definitions.
import { cloneJson, isObject, own, setOwn } from "../../../kube/json.ts";
import type { StoredObject } from "../../../kube/objects.ts";
import { metadataSchema } from "./built-in.ts";
import { ANY, childOf, type Schema } from "./schema.ts";

interface OpenApi {
  readonly type?: "string" | "integer" | "number" | "boolean" | "object" | "array";
  readonly default?: unknown;
  readonly properties?: Readonly<Record<string, OpenApi>>;
  readonly additionalProperties?: OpenApi | boolean;
  readonly items?: OpenApi;
  readonly "x-kubernetes-embedded-resource"?: boolean;
  readonly "x-kubernetes-int-or-string"?: boolean;
  readonly "x-kubernetes-list-map-keys"?: readonly string[];
  readonly "x-kubernetes-list-type"?: string;
  readonly "x-kubernetes-map-type"?: string;
  readonly "x-kubernetes-preserve-unknown-fields"?: boolean;
}

interface DefinitionSpec {
  readonly versions?: readonly { readonly name?: string; readonly schema?: { readonly openAPIV3Schema?: OpenApi } }[];
}

function objectSchema(given: OpenApi, isResource = given["x-kubernetes-embedded-resource"]): Schema {
  const { properties = {}, additionalProperties: others } = given;
  const fields = new Map(Object.entries(properties).map(([name, it]) => [name, convert(it)]));
  const isOpen = others === true || given["x-kubernetes-preserve-unknown-fields"] || fields.size === 0;
  if (isResource)
    fields.set("apiVersion", { type: "string" }).set("kind", { type: "string" }).set("metadata", metadataSchema());
  return {
    type: "object",
    isAtomic: given["x-kubernetes-map-type"] === "atomic",
    fields,
    element: typeof others === "object" ? convert(others) : isOpen ? ANY : undefined,
  };
}

function listSchema(given: OpenApi): Schema {
  const { items = {}, "x-kubernetes-list-type": listType = "atomic" } = given;
  const keys = (given["x-kubernetes-list-map-keys"] ?? []).map((name) => ({
    name,
    standard: own(items.properties, name)?.default,
  }));
  return { type: "list", isAtomic: listType === "atomic", keys, element: convert(items) };
}

function convert(given: OpenApi): Schema {
  const { type = given["x-kubernetes-int-or-string"] ? "scalar" : "any", default: standard } = given;
  return { ...(type === "object" ? objectSchema(given) : type === "array" ? listSchema(given) : { type }), standard };
}

/** With no definition, only the metadata is known. */
export function customSchema(definition: StoredObject | undefined, version: string): Schema {
  const { versions } = (definition?.spec ?? {}) as DefinitionSpec;
  return objectSchema(versions?.find(({ name }) => name === version)?.schema?.openAPIV3Schema ?? {}, true);
}

export function fillDefaults(schema: Schema | undefined, value: unknown): void {
  if (!schema || schema === ANY || typeof value !== "object" || value === null) return;
  if (isObject(value))
    for (const [name, { standard }] of schema.fields ?? [])
      if (standard !== undefined && own(value, name) === undefined) setOwn<unknown>(value, name, cloneJson(standard));
  for (const [key, child] of Object.entries(value)) fillDefaults(childOf(schema, key), child);
}
