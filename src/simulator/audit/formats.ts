// Each format turns one page at a time into text, so that an audit holds no more than a page.
import { createHash } from "node:crypto";
import { stringify } from "yaml";
import { groupKind } from "../../kube/state-kinds.ts";
import { counted, printable, printableJson, printableYaml } from "../text.ts";
import { RESULTS, type Audited, type Finding, type Result } from "./findings.ts";

export type Summary = Record<Result, number>;

export interface Format {
  page(audited: readonly Audited[]): string;
  /** `unlisted` says why each kind that was not read to its end was not. */
  end(summary: Summary, unlisted: readonly string[]): string;
}

export const emptySummary = (): Summary => ({ pass: 0, fail: 0, warn: 0, error: 0, skip: 0 });

const isNotable = ({ result }: Pick<Finding, "result">) => result !== "pass" && result !== "skip";

/** As with kubectl, a column widens when a later page needs it to. */
function table(): Format {
  let head: string[][] = [["RESULT", "KIND", "NAMESPACE", "NAME", "PLUGIN", "MESSAGE"]];
  const widths: number[] = [];
  return {
    page(audited) {
      const found = audited.flatMap(({ kind, namespace = "-", name, findings }) =>
        findings
          .filter(isNotable)
          .map(({ result, plugin, message = "" }) => [result, kind, namespace, name, plugin, message].map(printable)),
      );
      if (found.length === 0) return "";
      const rows = [...head, ...found];
      head = [];
      for (const row of rows)
        row.slice(0, -1).forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, cell.length)));
      return rows.map((row) => `${row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ")}\n`).join("");
    },
    end(summary) {
      const total = RESULTS.reduce((sum, result) => sum + summary[result], 0);
      const counts = Object.entries(summary).map(([result, count]) => `${count} ${result}`);
      return `${head.length > 0 ? "" : "\n"}${counted(total, "object")}: ${counts.join(", ")}\n`;
    },
  };
}

function json(): Format {
  const opening = '{"results": [';
  let isOpen = false;
  const lead = () => (isOpen ? "," : ((isOpen = true), opening));
  return {
    page: (audited) =>
      audited
        .filter(isNotable)
        .map((it) => `${lead()}\n  ${printableJson(it)}`)
        .join(""),
    end: (summary, unlisted) =>
      `${isOpen ? "\n" : opening}], "unlisted": ${printableJson(unlisted)}, "summary": ${printableJson(summary)}}\n`,
  };
}

/** One report for each object keeps each far below etcd's limit, and lets the next audit replace it. */
function policyReportOf({ apiVersion, kind, namespace, name, uid, findings }: Audited) {
  const id = createHash("sha256")
    .update(`${groupKind({ apiVersion, kind })}/${name}`)
    .digest("hex");
  const summary = emptySummary();
  for (const { result } of findings) summary[result]++;
  return {
    apiVersion: "wgpolicyk8s.io/v1alpha2",
    kind: namespace ? "PolicyReport" : "ClusterPolicyReport",
    metadata: {
      name: `sluice-${id.slice(0, 24)}`,
      namespace,
      labels: { "app.kubernetes.io/managed-by": "sluice" },
      // The report goes when its object does.
      ownerReferences: uid && [{ apiVersion, kind, name, uid }],
    },
    scope: { apiVersion, kind, namespace, name, uid },
    summary,
    results: findings.map(({ plugin, result, message }) => ({ source: "sluice", policy: plugin, result, message })),
  };
}

const QUOTED = {
  defaultStringType: "QUOTE_DOUBLE",
  defaultKeyType: "PLAIN",
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

function policyreport(): Format {
  const document = (audited: Audited) => `---\n${printableYaml(stringify(policyReportOf(audited), QUOTED))}`;
  return {
    page: (audited) =>
      audited
        .filter(({ findings }) => findings.length > 0)
        .map(document)
        .join(""),
    end: () => "",
  };
}

export const FORMATS = { table, json, policyreport };
