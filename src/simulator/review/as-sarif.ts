import { isAbsolute, normalize, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { printableJson } from "../text.ts";
import type { Judged } from "./apply-set.ts";
import type { Broken } from "./inputs.ts";
import { summaryOf, titleOf, type Report } from "./report.ts";

const uriOf = (file: string) =>
  isAbsolute(file) ? pathToFileURL(file).href : normalize(file).split(sep).map(encodeURIComponent).join("/");

function result(ruleId: string, level: string, { file, line, column, message }: Broken) {
  const region = line === undefined ? undefined : { startLine: line, startColumn: column };
  // SARIF reads `[text](target)` as a link.
  const text = message.includes("](") ? message.replace(/[[\]\\]/g, "\\$&") : message;
  return {
    ruleId,
    level,
    message: { text },
    locations: [{ physicalLocation: { artifactLocation: { uri: uriOf(file) }, region } }],
  };
}

function resultsOf(judged: Judged) {
  const { allowed, plugin = "api-server", message, warnings, note, isUnjudged, alsoRefused = [] } = judged.admission;
  const about = (text?: string) => ({ file: judged.file, line: judged.line, message: `${titleOf(judged)}: ${text}` });
  return [
    ...(allowed ? [] : [result(plugin, "error", about(isUnjudged ? `not judged: ${message}` : message))]),
    ...alsoRefused.map((it) => result(it.plugin, "error", about(it.message))),
    ...warnings.map((warning) => result("warning", "warning", about(warning))),
    ...(note ? [result("as-written", "note", about(note))] : []),
  ];
}

export function asSarif(report: Report): string {
  const results = [
    ...report.judged.flatMap(resultsOf),
    ...report.broken.map((it) => result("broken-input", "error", it)),
  ];
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  const { failed, unjudged, broken } = summaryOf(report);
  const run = {
    tool: { driver: { name: "Sluice", rules } },
    invocations: [{ executionSuccessful: failed + unjudged + broken === 0 }],
    results,
  };
  return printableJson({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, 2);
}
