// Each format turns one page at a time into text, so that an audit holds no more than a page.
import { stringify } from "yaml";
import { groupOf } from "../../kube/objects.ts";
import { counted, printable, printableJson, printableYaml } from "../text.ts";
import type { Audited } from "./findings.ts";
import type { Unlisted } from "./kinds.ts";
import {
  policyReportOf,
  RESULTS,
  type Finding,
  type Scope,
  type Summary,
} from "../../background/reports/policy-report.ts";
import { reportKeyOf } from "./standing-reports.ts";

export interface Format {
  page(audited: readonly Audited[]): string;
  end(summary: Summary, unlisted: readonly Unlisted[]): string;
}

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
      `${isOpen ? "\n" : opening}], "unlisted": ${printableJson(unlisted.map(({ cause }) => cause))}, "summary": ${printableJson(summary)}}\n`,
  };
}

const QUOTED = {
  defaultStringType: "QUOTE_DOUBLE",
  defaultKeyType: "PLAIN",
  doubleQuotedAsJSON: true,
  lineWidth: 0,
} as const;

/** An object with no finding gets an empty report, if an earlier one may stand. */
function policyreport(standing?: Map<string, Scope>): Format {
  const document = (scope: Scope, findings: readonly Finding[] = []) =>
    `---
${printableYaml(stringify(policyReportOf(scope, findings), QUOTED))}`;
  return {
    page: (audited) =>
      audited
        .filter((it) => (standing?.delete(reportKeyOf(it)) ?? true) || it.findings.length > 0)
        .map((it) => document(it, it.findings))
        .join(""),
    end: (_, unlisted) =>
      [...(standing?.values() ?? [])]
        .filter(({ apiVersion }) => !unlisted.some(({ group }) => group === groupOf(apiVersion)))
        .map((scope) => document(scope))
        .join(""),
  };
}

export const FORMATS = { table, json, policyreport };
