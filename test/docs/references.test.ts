import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import * as z from "zod";
import { configSchema } from "../../src/plan/config/schema.ts";
import { startGateway } from "../support/gateway.ts";

/** The names in the first column of a page's tables. */
const listed = (page) =>
  [...readFileSync(`docs/${page}`, "utf8").matchAll(/^\| `([^`]+)` \|/gm)].map(([, name]) => name);

function keysOf(schema, path = "") {
  const { properties, items } = schema;
  if (items?.properties) return keysOf(items, `${path}[]`);
  if (!properties || /(webhook|Selector)$/.test(path)) return [path];
  return Object.entries(properties).flatMap(([key, below]) => keysOf(below, path ? `${path}.${key}` : key));
}

test("the config's reference lists every key", () => {
  const keys = keysOf(z.toJSONSchema(configSchema, { unrepresentable: "any" }));
  expect(keys).toContain("limits.maxBodyMiB");
  expect(listed("config.md")).toEqual(expect.arrayContaining(keys));
});

test("the metrics' reference lists exactly those that are exported", async () => {
  const gateway = await startGateway();
  const { text } = await gateway.probe("/metrics");
  await gateway.stop();
  const exported = [...text.matchAll(/^# TYPE (sluice_(?!process_|nodejs_)\w+)/gm)].map(([, name]) => name);
  expect(
    listed("metrics.md")
      .filter((name) => name.startsWith("sluice_"))
      .sort(),
  ).toEqual(exported.sort());
});
