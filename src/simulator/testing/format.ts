// The files that `sluice test` reads.
import * as z from "zod";
import { isObject, type JsonObject } from "../../kube/json.ts";

const text = z.string().min(1);

/** Passed on as they are, since a copy by zod would lose a key called `__proto__`. */
const pathOrObject = z.custom<string | JsonObject>(
  (value) => isObject(value) || (typeof value === "string" && value !== ""),
  "expected a path or an object",
);
const subset = z.custom<JsonObject>(
  (value) => isObject(value) && Object.keys(value).length > 0,
  "expected an object with at least one field",
);

const oneOrMore = <T extends z.ZodType>(item: T) =>
  z.preprocess((value): unknown => (Array.isArray(value) ? value : [value]), z.array(item));

const outcome = {
  allowed: z.boolean().optional(),
  code: z.int().min(400).max(599).optional(),
  message: oneOrMore(text)
    .refine((parts) => parts.length > 0, "expected some text")
    .optional(),
  plugin: text.optional(),
  warnings: z.array(text).optional(),
  auditAnnotations: subset.optional(),
  object: subset.optional(),
};

const outcomeKeys = z.strictObject(outcome);

export type ExpectedOutcome = z.infer<typeof outcomeKeys>;

export const describesRefusal = ({ code, message, plugin }: ExpectedOutcome) =>
  (code ?? message ?? plugin) !== undefined;

const meaningful = <T extends z.ZodType<ExpectedOutcome>>(schema: T) =>
  schema
    .refine((it) => Object.keys(it).length > 0, "the case expects nothing")
    .refine((it) => !(it.allowed && describesRefusal(it)), "an allowed request has no code, message or plugin");

const write = z.strictObject({
  verb: z.enum(["create", "update", "patch", "delete"]),
  resource: text,
  name: text.optional(),
  namespace: text.optional(),
  object: subset.optional(),
});

const expectation = z.strictObject(
  { ...outcome, pod: meaningful(outcomeKeys).optional(), writes: z.array(write).optional() },
  { error: ({ input }) => (input == null ? "the case expects nothing" : undefined) },
);

const testCase = z
  .strictObject({
    name: text,
    manifest: pathOrObject,
    user: text.optional(),
    groups: z.array(text).optional(),
    namespace: text.optional(),
    operation: z.enum(["CREATE", "UPDATE", "DELETE"]).optional(),
    oldObject: pathOrObject.optional(),
    expect: meaningful(expectation),
  })
  .refine(({ operation, oldObject }) => !(operation === "CREATE" && oldObject), {
    path: ["oldObject"],
    message: "a CREATE has no old object",
  });

export const suiteSchema = z.strictObject({
  version: z.literal(1, "expected 1"),
  config: pathOrObject,
  state: oneOrMore(pathOrObject).optional(),
  cases: z.array(testCase).min(1, "expected at least one case"),
});

export type TestCase = z.infer<typeof testCase>;
