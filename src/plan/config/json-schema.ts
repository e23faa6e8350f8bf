import * as z from "zod";
import { configSchema } from "./schema.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/** zod cannot see through a preprocessor, so each key is asked whether it may be left out or left empty. */
function allowEmptyKeys({ shape }: z.ZodObject<Record<string, z.ZodType>>, json: JsonSchema): void {
  json.required = json.required?.filter((key) => !shape[key]?.safeParse(undefined).success);
  for (const [key, property] of Object.entries(json.properties ?? {})) {
    if (typeof property === "object" && property.type && shape[key]?.safeParse(null).success)
      Object.assign(property, { type: [...new Set([property.type, "null"].flat())] });
  }
}

/** The config as users write it, in the draft that editors know best. Rules that span several keys are not in it. */
export function configJsonSchema(): JsonSchema {
  const schema = z.toJSONSchema(configSchema, {
    io: "input",
    target: "draft-7",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema instanceof z.ZodObject) allowEmptyKeys(zodSchema, jsonSchema);
    },
  });
  return { title: "Sluice config", ...schema };
}
