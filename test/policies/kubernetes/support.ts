import { rmSync } from "node:fs";
import { onTestFinished } from "vitest";
import { folderWith } from "../../support/gateway.ts";
import { createJudge } from "../../support/judge.ts";

/** `documents` are objects, or the text of a file. */
export function judgeWith(documents, { files = {}, ...config } = {}) {
  const text = typeof documents === "string" ? documents : JSON.stringify(documents.flat());
  const folder = folderWith({ "policies.yaml": text, ...files });
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return createJudge({ folder, policies: ["policies.yaml"], ...config });
}
