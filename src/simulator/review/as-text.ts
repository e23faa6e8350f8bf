import { styleText } from "node:util";
import type { Admission } from "../admit.ts";
import { describeException } from "../exceptions.ts";
import { printable } from "../text.ts";
import type { TraceStep } from "../trace.ts";
import type { Judged } from "./apply-set.ts";
import { readableDiff } from "./readable-diff.ts";
import { placeOf, summaryOf, titleOf, verdictOf, type Report } from "./report.ts";

const COLOURS = {
  admitted: "green",
  refused: "red",
  failed: "magenta",
  unjudged: "magenta",
  broken: "magenta",
} as const;

const indented = (lines: string[]) => lines.map((line) => `  ${line}`);

function stepLines({
  plugin,
  phase,
  reinvoked,
  outcome,
  reason,
  reads,
  writes,
  changes,
  milliseconds,
}: TraceStep): string[] {
  const time = milliseconds === undefined ? "" : ` (${milliseconds.toFixed(2)} ms)`;
  return [
    `${phase}${reinvoked ? " again" : ""} ${plugin}${time}: ${outcome}${reason ? `: ${reason}` : ""}`,
    ...indented([...reads.map((it) => `read ${it}`), ...writes.map((it) => `write ${it}`), ...readableDiff(changes)]),
  ];
}

/** All that is said of one object below its title. The lines still need escaping for their format. */
export function detailLines(admission: Admission): string[] {
  const { allowed, plugin = "the API server", code, message, warnings, patch, request, trace } = admission;
  const { username, groups = [] } = request.userInfo;
  const audited = Object.entries(admission.auditAnnotations).filter(
    ([key]) => trace || /^(?:would-|exempt\.)/.test(key),
  );
  return [
    ...(allowed
      ? []
      : [admission.isUnjudged ? `not judged by ${plugin}: ${message}` : `${plugin} (${code}): ${message}`]),
    ...(admission.alsoRefused ?? []).map((it) => `${it.plugin} (${it.code}): ${it.message}`),
    ...(admission.exceptions ?? []).map(describeException),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...(admission.note ? [`note: ${admission.note}`] : []),
    ...audited.map(([key, value]) => `audit: ${key}: ${value}`),
    ...(allowed ? readableDiff(patch, request.object) : []),
    ...(trace ? [`as ${username} (${groups?.join(", ")}):`, ...indented(trace.flatMap(stepLines))] : []),
  ];
}

export function asText(report: Report): string {
  const isColoured = process.stdout.isTTY && process.stdout.hasColors();
  const entry = (verdict: keyof typeof COLOURS, title: string, details: string[] = []) => [
    `${isColoured ? styleText(COLOURS[verdict], verdict) : verdict}${" ".repeat(9 - verdict.length)}${printable(title)}`,
    ...indented(details).map(printable),
  ];
  const judgedLines = (it: Judged) =>
    entry(
      verdictOf(it.admission),
      `${titleOf(it)} (${it.admission.request.operation}, ${placeOf(it)})`,
      detailLines(it.admission),
    );
  const counts = Object.entries(summaryOf(report)).filter(
    ([name, count]) => count > 0 || name === "admitted" || name === "refused",
  );
  return [
    ...report.judged.flatMap(judgedLines),
    ...report.broken.flatMap((it) => entry("broken", `${placeOf(it)}: ${it.message}`)),
    "",
    counts.map(([name, count]) => `${count} ${name}`).join(", "),
  ].join("\n");
}
