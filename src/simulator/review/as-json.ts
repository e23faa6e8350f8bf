import { printableJson } from "../text.ts";
import type { Judged } from "./apply-set.ts";
import { subjectOf, summaryOf, verdictOf, type Report } from "./report.ts";

function resultOf({ file, line, admission, podOf }: Judged) {
  const { request, allowed, code, message, plugin, warnings, auditAnnotations, patch, object, trace } = admission;
  return {
    file,
    line,
    ...subjectOf(admission),
    podOf: podOf && subjectOf(podOf),
    operation: request.operation,
    user: request.userInfo.username,
    verdict: verdictOf(admission),
    allowed,
    code,
    message,
    plugin,
    alsoRefused: admission.alsoRefused,
    exceptions: admission.exceptions?.length ? admission.exceptions : undefined,
    warnings,
    note: admission.note,
    auditAnnotations,
    ...(allowed && { patch, object }),
    trace,
  };
}

export const asJson = (report: Report) =>
  printableJson({ results: report.judged.map(resultOf), broken: report.broken, summary: summaryOf(report) }, 2);
