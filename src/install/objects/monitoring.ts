import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { LABELS, packagePath } from "../common.ts";
import { merged } from "../operators.ts";
import { Term, when } from "../terms.ts";
import { metadata, values } from "./given.ts";

const { serviceMonitor, dashboard, alerts } = values;

export const observabilityFile = (name: string) => readFileSync(packagePath("deploy/observability", name), "utf8");

export const dashboardJson = () => `${JSON.stringify(JSON.parse(observabilityFile("dashboard.json")))}\n`;

/** A chart can read only its own files, so it has copies. */
const dashboardText = new Term('($.Files.Get "generated/dashboard.json")', dashboardJson);
const alertRules = new Term('($.Files.Get "generated/alerts.yaml" | fromYaml)', (): unknown =>
  parse(observabilityFile("alerts.yaml")),
);

export const MONITORING = [
  when(serviceMonitor.enabled, {
    apiVersion: "monitoring.coreos.com/v1",
    kind: "ServiceMonitor",
    metadata: { ...metadata(), labels: merged(LABELS, serviceMonitor.labels) },
    spec: { selector: { matchLabels: LABELS }, endpoints: [{ port: "metrics", interval: serviceMonitor.interval }] },
  }),
  when(alerts.enabled, {
    apiVersion: "monitoring.coreos.com/v1",
    kind: "PrometheusRule",
    metadata: { ...metadata(), labels: merged(LABELS, alerts.labels) },
    spec: alertRules,
  }),
  when(dashboard.enabled, {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { ...metadata("sluice-dashboard"), labels: merged(LABELS, dashboard.labels) },
    data: { "sluice.json": dashboardText },
  }),
];
