import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { folderWith, startGateway } from "../support/gateway.ts";
import { pluginSource, pod } from "../support/plugins.ts";
import { hasTool, toolPath } from "../support/tools.ts";

const ALERTS = "deploy/observability/alerts.yaml";
/** Prometheus adds these. */
const TARGET_LABELS = ["job", "instance"];

const { rules } = parse(readFileSync(ALERTS, "utf8")).groups[0];
const { panels } = JSON.parse(readFileSync("deploy/observability/dashboard.json", "utf8"));
const queries = [
  ...rules.map(({ alert, expr, annotations }) => ({ name: alert, expr, caption: annotations.summary })),
  ...panels.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat = "" }) => ({ name: title, expr, caption: legendFormat })),
  ),
];

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

describe("a running gateway exports", () => {
  let lines;

  beforeAll(async () => {
    const kind = { apiVersion: "v1", kind: "Namespace", resource: "namespaces" };
    const faulty = pluginSource(`reads: { namespaces: { ...${JSON.stringify(kind)}, indexes: { none: () => [] } } },
      controller: { reconcile() {} },
      validate: ({ name }) => (name === "exit" ? process.exit(1) : new Promise(() => {}))`);
    const gateway = await startGateway({ plugins: { faulty } });
    // Some series appear only with their first fault.
    await gateway.review("/validate?timeout=1s", { object: pod("hang") });
    await gateway.review("/validate", { object: pod("exit") });
    lines = (await gateway.probe("/metrics")).text.split("\n");
    await gateway.stop();
  });

  test.skipIf(!hasTool("promtool"))("a page that promtool finds no fault in", () => {
    const input = lines.join("\n");
    const { status, stdout, stderr } = spawnSync(toolPath("promtool"), ["check", "metrics"], {
      input,
      encoding: "utf8",
    });
    expect(status, `${stdout}${stderr}`).toBe(0);
  });

  test("exactly the metrics that the docs list", () => {
    const exported = captures(lines.join("\n"), /^# TYPE (sluice_(?!process_|nodejs_)\w+)/gm);
    expect(captures(readFileSync("docs/metrics.md", "utf8"), /^\| `(sluice_\w+)`/gm).sort()).toEqual(exported.sort());
  });

  test.each(queries)("the metrics, labels and values of $name", ({ expr, caption }) => {
    const metrics = captures(expr, /\b(sluice_\w+)/g);
    expect(metrics).not.toEqual([]);
    const labels = [
      ...captures(expr, /\bby \(([^)]*)\)/g).flatMap((list) => list.split(", ")),
      ...captures(expr, /(\w+)(?:=~?|![=~])"/g),
      ...captures(caption, /\{\{\s*(?:\$labels\.)?(\w+)\s*\}\}/g),
    ].filter((label) => !TARGET_LABELS.includes(label));
    for (const metric of metrics) {
      const series = lines.filter((line) => line.split(/[{ ]/)[0] === metric).join("\n");
      // Only a replica that registers itself has a value for it.
      if (metric === "sluice_plan_shared") expect(lines).toContain(`# TYPE ${metric} gauge`);
      else expect(series, metric).not.toBe("");
      for (const label of labels) expect(series).toMatch(new RegExp(`[{,]${label}="`));
      for (const [, label, values] of expr.matchAll(/(\w+)(?:=~?|![=~])"([^"$]+)"/g))
        for (const value of values.split("|")) expect(series).toContain(`${label}="${value}"`);
    }
  });
});

test("the operations page covers every alert", () => {
  const page = readFileSync("docs/operations.md", "utf8");
  expect(captures(page, /^\| `(Sluice\w+)`/gm)).toEqual(rules.map(({ alert }) => alert));
});

describe.skipIf(!hasTool("promtool"))("promtool", () => {
  function expectSuccess(...args) {
    const { status, stdout, stderr } = spawnSync(toolPath("promtool"), args, { encoding: "utf8" });
    expect(status, `${stdout}${stderr}`).toBe(0);
  }

  test("accepts the alert rules", () => expectSuccess("check", "rules", ALERTS));

  test("sees each alert fire when it should", () => expectSuccess("test", "rules", "test/install/alerts.test.yaml"));

  test("parses the dashboard's queries", () => {
    const recorded = queries.map(({ expr }, at) => ({
      record: `q${at}`,
      expr: expr.replaceAll("$__rate_interval", "1m"),
    }));
    const folder = folderWith({ "rules.json": { groups: [{ name: "dashboard", rules: recorded }] } });
    onTestFinished(() => rmSync(folder, { recursive: true }));
    expectSuccess("check", "rules", join(folder, "rules.json"));
  });
});
