// kyverno-test.yaml, and the files of settings that it names.
import * as z from "zod";
import { faultAt, type SourceDocument } from "../../documents/read.ts";
import { isObject } from "../../kube/json.ts";
import { listOf, optional } from "../../policies/common/fields.ts";
import { firstIssue } from "../../sdk/issues.ts";

/** Kyverno reads a key in any case, and refuses one that it does not know. */
function keys<Shape extends z.ZodRawShape>(shape: Shape) {
  const spellings = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  const respell = ([key, value]: [string, unknown]): [string, unknown] => [
    spellings.get(key.toLowerCase()) ?? key,
    value,
  ];
  return z.preprocess(
    (given) => (isObject(given) ? Object.fromEntries(Object.entries(given).map(respell)) : given),
    z.strictObject(shape),
  );
}

const unused = <Key extends string>(...names: Key[]) =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()])) as Record<Key, z.ZodOptional<z.ZodUnknown>>;

const head = unused("apiVersion", "kind", "metadata");
const text = z.preprocess((it) => (typeof it === "number" || typeof it === "boolean" ? String(it) : it), z.string());
const maybeText = optional(text);
const texts = listOf(text);
const labels = optional(z.record(z.string(), text));
const anyObjects = listOf(z.record(z.string(), z.unknown()));
const apiResource = z.looseObject({ name: text, kind: text, group: maybeText, version: maybeText });

const values = {
  globalValues: optional(z.record(z.string(), z.unknown())),
  namespaceSelector: listOf(keys({ name: text, labels })),
  namespaces: listOf(z.looseObject({ metadata: z.looseObject({ name: text, labels }) })),
  subresources: listOf(keys({ subresource: apiResource, parentResource: apiResource })),
  ...unused("policies"),
};

const result = keys({
  policy: text,
  result: z.enum(["pass", "fail", "warn", "error", "skip"]),
  kind: maybeText,
  operation: optional(z.enum(["", "CREATE", "UPDATE", "DELETE"])),
  resources: texts,
  resourceSpecs: listOf(
    keys({ name: text, namespace: maybeText, group: maybeText, version: maybeText, ...unused("kind", "subresource") }),
  ),
  patchedResources: maybeText,
  generatedResource: maybeText,
  generatedResources: texts,
  ...unused("rule", "cloneSourceResource", "failOnMissingResources"),
  ...unused("isValidatingAdmissionPolicy", "isMutatingAdmissionPolicy", "isImageValidatingPolicy", "isDeletingPolicy"),
  ...unused("isValidatingPolicy", "isMutatingPolicy", "isGeneratingPolicy"),
});

const apiCallResponse = keys({
  url: maybeText,
  urlPath: maybeText,
  method: maybeText,
  response: keys({ statusCode: optional(z.int()), body: z.unknown().optional() }),
});

const globalContextEntry = keys({
  name: text,
  data: z.unknown().optional(),
  resources: optional(anyObjects),
  resourceFiles: optional(texts),
  fieldPath: maybeText,
  projections: listOf(keys({ name: text, path: text })),
});

export const testSchema = keys({
  ...head,
  ...unused("name"),
  policies: texts,
  resources: texts,
  results: z.array(result).min(1),
  exceptions: texts,
  targetResources: texts,
  paramResources: texts,
  clusterResources: texts,
  jsonPayload: maybeText,
  jsonPayloads: texts,
  httpPayloads: texts,
  envoyPayloads: texts,
  variables: maybeText,
  values: optional(keys(values)),
  userinfo: maybeText,
  context: maybeText,
  apiCallResponses: listOf(apiCallResponse),
  globalContextEntries: listOf(globalContextEntry),
});

export const valuesSchema = keys({ ...head, ...values });

export const userInfoSchema = keys({
  ...head,
  ...unused("roles", "clusterRoles", "synchronize"),
  userInfo: optional(
    keys({
      username: maybeText,
      uid: maybeText,
      groups: optional(texts),
      extra: optional(z.record(z.string(), texts)),
    }),
  ),
});

export const contextSchema = keys({
  ...head,
  spec: keys({ resources: anyObjects, images: listOf(z.looseObject({ image: text })) }),
});

export const clusterSchema = keys({ ...head, spec: keys({ crds: texts, resources: anyObjects }) });

export type Test = z.infer<typeof testSchema>;
export type Expected = Test["results"][number];
export type Values = NonNullable<Test["values"]>;

/** Throws an `InputError`. */
export function readAs<T>(schema: z.ZodType<T>, document: SourceDocument): T {
  const { data, error } = schema.safeParse(document.value);
  if (!error) return data;
  // A misspelt key is also a missing one, and the spelling is what to fix.
  error.issues.sort((a, b) => Number(b.code === "unrecognized_keys") - Number(a.code === "unrecognized_keys"));
  const { path, text: cause } = firstIssue(error);
  throw faultAt(document, path, cause);
}
