import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../../src/plan/config/schema.ts";

const schema = JSON.parse(readFileSync("schema/config.schema.json", "utf8"));
const isValid = new Ajv({ allowUnionTypes: true, validateFormats: false }).compile(schema);

const verdicts = (text) => [isValid(parse(text)), configSchema.safeParse(parse(text)).success];

test.each([
  "version: 1",
  "{ version: 1, plugins: null, profiles: null, limits: null }",
  "{ version: 1, plugins: [{ name: a, module: a.ts, config: [1], webhook: null }], limits: { maxBodyMiB: 8 } }",
  "{ version: 1, exemptions: [{ reason: r, users: [u], expires: '2030-01-31T18:00:00+02:00' }] }",
  readFileSync("templates/plugin/sluice.yaml", "utf8"),
  readFileSync("examples/demo/sluice.yaml", "utf8"),
  /```yaml\n(.*?)```/s.exec(readFileSync("docs/config.md", "utf8"))[1],
])("the schema and Sluice both accept good config %#", (text) => {
  expect(verdicts(text)).toEqual([true, true]);
});

test.each([
  "{}",
  "version: 2",
  "{ version: 1, plugin: [] }",
  "{ version: 1, profiles: [openshfit] }",
  "{ version: 1, plugins: [{ module: a.ts }] }",
  "{ version: 1, plugins: [{ name: a, mode: off }] }",
  "{ version: 1, plugins: [{ name: a, webhook: { timeoutSeconds: 31 } }] }",
  "{ version: 1, limits: { maxBodyMiB: 1 } }",
  "{ version: 1, limits: { maxBody: 8 } }",
  "{ version: 1, logLevel: null }",
  "{ version: 1, registration: { kubermatic: null } }",
  "{ version: 1, exemptions: [{ reason: r, users: [u], expires: tomorrow }] }",
])("the schema and Sluice both refuse %s", (text) => {
  expect(verdicts(text)).toEqual([false, false]);
});

function* settings({ properties, items }, path = []) {
  for (const [key, it] of Object.entries(properties ?? items?.properties ?? {})) {
    if (it.properties && !it.description) yield* settings(it, [...path, key]);
    else yield [[...path, key], it];
  }
}

test("every setting has a description, and the default that Sluice uses", () => {
  const { plugins, exemptions } = schema.properties;
  const all = [schema, plugins, exemptions].flatMap((it) => [...settings(it)]);
  expect(all.filter(([, it]) => !it.description).map(([path]) => path.join("."))).toEqual([]);

  const standard = configSchema.parse({ version: 1 });
  const defaults = [...settings(schema)].filter(([, it]) => "default" in it);
  expect(defaults.map(([path]) => path.join("."))).toContain("limits.maxBodyMiB");
  for (const [path, it] of defaults) expect(standard).toHaveProperty(path, it.default);
});
