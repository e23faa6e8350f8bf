// `npm run schemas:sync`: writes the table of Kubernetes' own types from the OpenAPI of a real API server.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAndBuild, ROOT } from "./prepare.mjs";

installAndBuild();
const { startCluster } = await import("../dist/harness/cluster.js");

const schemas = {};
const cluster = await startCluster();
/** The index of the OpenAPI comes as plain text. */
async function read(path) {
  const { body } = await cluster.request("GET", path);
  return typeof body === "string" ? JSON.parse(body) : body;
}
const { gitVersion } = await read("/version");
try {
  const { paths } = await read("/openapi/v3");
  for (const path of Object.keys(paths).filter((it) => /\/v\d/.test(it)))
    Object.assign(schemas, (await read(`/openapi/v3/${path}`)).components?.schemas);
} finally {
  await cluster.stop();
}

const types = {};
const targetOf = (schema) => (schema.$ref ?? schema.allOf?.[0].$ref)?.split("/").at(-1);
const shortName = (id) =>
  id
    .split(".")
    .slice(-3)
    .join(".")
    .replace(/^core\.v1\.|v1\./, "");

/** The notation is that of src/policies/common/schemas/built-in.ts. */
function spell(schema) {
  const id = targetOf(schema);
  const atomic = schema["x-kubernetes-map-type"] === "atomic" ? "!" : "";
  if (id) return schemas[id].properties ? atomic + named(id) : spell(schemas[id]);
  if (schema.oneOf) return "x";
  if (schema.additionalProperties) return `${atomic}{}${spell(schema.additionalProperties)}`;
  if (schema.type !== "array") return { string: "s", integer: "i", number: "n", boolean: "b" }[schema.type] ?? "*";
  const [type, item] = [schema["x-kubernetes-list-type"], spell(schema.items)];
  if (type !== "map") return `${type === "set" ? "<>" : "[]"}${item}`;
  const { properties } = schemas[targetOf(schema.items)];
  const withDefault = (key) => (properties[key].default ? `${key}=${properties[key].default}` : key);
  return `<${schema["x-kubernetes-list-map-keys"].map(withDefault).join()}>${item}`;
}

function named(id) {
  const [name, schema] = [shortName(id), schemas[id]];
  if (!(name in types)) {
    types[name] = "";
    types[name] = Object.entries(schema.properties)
      .map(([field, it]) => `${field}:${spell(it)}`)
      .join(" ");
  }
  return (schema["x-kubernetes-map-type"] === "atomic" ? "!" : "") + name;
}

const kinds = Object.entries(schemas).flatMap(([id, schema]) =>
  targetOf(schema.properties?.metadata ?? {})?.endsWith(".ObjectMeta")
    ? (schema["x-kubernetes-group-version-kind"] ?? []).map((it) => [`${it.group}/${it.version}/${it.kind}`, named(id)])
    : [],
);

const table = (entries) =>
  entries
    .toSorted(([left], [right]) => (left < right ? -1 : 1))
    .map(([key, value]) => `  ${JSON.stringify(key)}: ${JSON.stringify(value)},\n`)
    .join("");

writeFileSync(
  join(ROOT, "src/policies/common/schemas/table.generated.ts"),
  `// Written by \`npm run schemas:sync\` from kube-apiserver ${gitVersion}.
export const KINDS: Readonly<Record<string, string>> = {\n${table(kinds)}};

export const TYPES: Readonly<Record<string, string>> = {\n${table(Object.entries(types))}};
`,
);
