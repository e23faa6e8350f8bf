import { xmlText } from "../text.ts";
import type { Judged } from "./apply-set.ts";
import { detailLines } from "./as-text.ts";
import type { Broken } from "./inputs.ts";
import { placeOf, summaryOf, titleOf, type Report } from "./report.ts";

function element(name: string, attributes: Record<string, string | number | undefined>, content = ""): string {
  const given = Object.entries(attributes).flatMap(([key, it]) =>
    it === undefined ? [] : ` ${key}="${xmlText(String(it))}"`,
  );
  return `<${name}${given.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

function judgedCase(judged: Judged): string {
  const { file, line, admission } = judged;
  const { allowed, fault, message, plugin } = admission;
  const details = detailLines(admission).map(xmlText).join("\n");
  const content = allowed
    ? details && element("system-out", {}, details)
    : element(fault || admission.isUnjudged ? "error" : "failure", { message, type: plugin }, details);
  return element("testcase", { classname: file, name: titleOf(judged), file, line }, content);
}

function brokenCase(broken: Broken): string {
  const { file, line, message } = broken;
  return element(
    "testcase",
    { classname: file, name: placeOf(broken), file, line },
    element("error", { message, type: "input" }),
  );
}

export function asJunit(report: Report): string {
  const { refused, failed, unjudged, broken } = summaryOf(report);
  const cases = [...report.judged.map(judgedCase), ...report.broken.map(brokenCase)];
  const totals = { name: "sluice review", tests: cases.length, failures: refused, errors: failed + unjudged + broken };
  const suite = element("testsuite", totals, `\n${cases.join("\n")}\n`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n${suite}\n`)}`;
}
