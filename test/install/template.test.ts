import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { toTemplate } from "../../src/install/chart/template.ts";
import { evaluate } from "../../src/install/evaluate.ts";
import { text } from "../../src/install/operators.ts";
import { each, Term, when } from "../../src/install/terms.ts";
import { folderWith } from "../support/gateway.ts";
import { helm, objectsIn } from "../support/helm.ts";
import { hasTool } from "../support/tools.ts";

const values = { list: ["a", "b"], none: [] };
const [list, none] = ["list", "none"].map((key) => new Term(`$.Values.${key}`, () => values[key]));

test.skipIf(!hasTool("helm")).each([
  ["text that looks like a template or like YAML", ["{{ $labels.job }}", "a\n b\n", "on", "a: #b", ""], undefined],
  ["empty parts", [{}, [], null], undefined],
  ["a percent sign", text`${5}%v of 100%`, "5%v of 100%"],
  ["an item whose first field vanishes", [{ a: when(none, 1), b: 2 }], [{ b: 2 }]],
  [
    "a loop in a loop",
    [each(list, (outer) => each(list, (inner) => text`${outer}${inner}`))],
    ["aa", "ab", "ba", "bb"],
  ],
])("Helm and `sluice manifests` agree on %s", async (_, data, expected = data) => {
  const object = { apiVersion: "example.com/v1", kind: "Any", metadata: { name: "a" }, data };
  const chart = folderWith({
    "Chart.yaml": { apiVersion: "v2", name: "any", version: "1.0.0" },
    "templates/objects.yaml": toTemplate([object]),
  });
  onTestFinished(() => rmSync(chart, { recursive: true }));
  expect(objectsIn(await helm(["template", chart], { values }))[0].data).toEqual(expected);
  expect(evaluate(data, {})).toEqual(expected);
});
