// The files that `sluice test` reads.
import * as z from "zod";
import { isObject, type JsonObject } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";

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
  verb: z.enum(["create", "update", "patch", "apply", "delete"]),
  resource: text,
  name: text.optional(),
  namespace: text.optional(),
  object: subset.optional(),
});

/** What a `state` or an `absent` is looked up by. */
const named = z.custom<KubeObject>(
  (value) => z.object({ apiVersion: text, kind: text, metadata: z.object({ name: text }) }).safeParse(value).success,
  "expected an object with apiVersion, kind and metadata.name",
);
const objects = z.array(named).min(1, "expected at least one object");

const OF_CONTROLLERS = ["writes", "state", "absent"];
export const REQUEST_KEYS = ["user", "groups", "namespace", "operation", "oldObject", "subresource", "body"] as const;

const expectation = z.strictObject(
  {
    ...outcome,
    pod: meaningful(outcomeKeys).optional(),
    writes: z.array(write).optional(),
    state: objects.optional(),
    absent: objects.optional(),
  },
  { error: ({ input }) => (input == null ? "the case expects nothing" : undefined) },
);

const testCase = z
  .strictObject({
    name: text,
    manifest: pathOrObject.optional(),
    user: text.optional(),
    groups: z.array(text).optional(),
    namespace: text.optional(),
    operation: z.enum(["CREATE", "UPDATE", "DELETE"]).optional(),
    oldObject: pathOrObject.optional(),
    subresource: text.optional(),
    body: subset.optional(),
    reconcile: z.boolean().optional(),
    expect: meaningful(expectation),
  })
  .superRefine((it, context) => {
    const { manifest, operation, oldObject, subresource, body, reconcile, expect } = it;
    const refuse = (message: string, ...path: string[]) => context.addIssue({ code: "custom", path, message });
    if (!manifest && !reconcile) refuse("a case needs a manifest, or reconcile: true", "manifest");
    if (operation === "CREATE" && oldObject) refuse("a CREATE has no old object", "oldObject");
    if (subresource && operation) refuse("a subresource has its own operation", "operation");
    if (subresource && reconcile) refuse("what is sent to a subresource is not stored", "reconcile");
    if (body && !subresource) refuse("it needs a subresource", "body");
    for (const key of REQUEST_KEYS) if (!manifest && it[key]) refuse("it needs a manifest", key);
    for (const key of Object.keys(expect)) {
      if (!manifest && !OF_CONTROLLERS.includes(key)) refuse("it needs a manifest", "expect", key);
      if (!reconcile && (key === "state" || key === "absent")) refuse("it needs reconcile: true", "expect", key);
    }
  });

export const suiteSchema = z.strictObject({
  version: z.literal(1, "expected 1"),
  config: pathOrObject,
  state: oneOrMore(pathOrObject).optional(),
  cases: z.array(testCase).min(1, "expected at least one case"),
});

export type TestCase = z.infer<typeof testCase>;
