// The recorder's thread: it parses, removes secrets and writes.
import { constants, setPriority } from "node:os";
import type { MessagePort } from "node:worker_threads";
import type { PatchOperation } from "../admission/patch.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { Verdict } from "../admission/verdict.ts";
import { parseJson, stringifyJson } from "../kube/json.ts";
import { createLogger } from "../base/log.ts";
import { failureReporter } from "../base/retry.ts";
import { Counts, sizeOf, type RawReview, type RecorderSetup, type ToRecorder } from "./channel.ts";
import { RecordingFolder } from "./folder.ts";
import type { RecordedReview } from "./format.ts";
import { redactReview } from "./redact/review.ts";

const FLUSH_MS = 250;
const FLUSH_BYTES = 2 ** 20;

interface Response extends Pick<Verdict, "allowed" | "warnings" | "auditAnnotations"> {
  readonly status?: { code: number; message: string };
  readonly patch?: string;
}

function verdictOf({ answer: { body, outcome }, plugin }: RawReview): Verdict {
  const { allowed, status, patch, warnings, auditAnnotations } = (JSON.parse(body) as { response: Response }).response;
  const fault = outcome === "error" || outcome === "timeout" ? outcome : undefined;
  return {
    allowed,
    refusal: status && { code: status.code, message: status.message, plugin, fault },
    patch: patch ? (parseJson(Buffer.from(patch, "base64").toString()) as PatchOperation[]) : undefined,
    warnings,
    auditAnnotations,
  };
}

function recordLine(raw: RawReview): string {
  const { timeMs, phase, path, plugins, elsewhere, body } = raw;
  const { request } = parseJson(body) as { request: AdmissionRequest };
  const time = new Date(timeMs).toISOString();
  const record: RecordedReview = { time, phase, path, plugins, elsewhere, ...redactReview(request, verdictOf(raw)) };
  return `${stringifyJson(record)}\n`;
}

export function runRecorder(setup: RecorderSetup, parent: MessagePort): void {
  const log = createLogger(setup.logLevel);
  const reportFailure = failureReporter(log, "cannot write the recording, so reviews are left out of it");
  const counts = new Counts(setup.counts);
  const folder = new RecordingFolder(setup.directory, setup.maxBytes);
  let lines: string[] = [];
  let bytes = 0;

  function flush(): void {
    if (lines.length === 0) return;
    try {
      folder.append(Buffer.from(lines.join("")));
      counts.add("reviews", lines.length);
      counts.add("bytes", bytes);
    } catch (error) {
      counts.add("disk", lines.length);
      reportFailure(error);
    }
    lines = [];
    bytes = 0;
  }

  function record(raw: RawReview): void {
    let line: string;
    try {
      line = recordLine(raw);
    } catch {
      // The error may quote the review.
      return counts.add("error");
    }
    const size = Buffer.byteLength(line);
    if (size > setup.maxBytes / 2) return counts.add("size");
    if (bytes + size > Math.min(FLUSH_BYTES, folder.fileBytes)) flush();
    lines.push(line);
    bytes += size;
  }

  parent.on("message", (message: ToRecorder) => {
    if (message === "close") {
      flush();
      folder.close();
      process.exit();
    }
    message.port.on("message", (batch: RawReview[]) => {
      for (const raw of batch) {
        record(raw);
        Atomics.sub(message.queued, 0, sizeOf(raw));
      }
    });
  });
  setInterval(flush, FLUSH_MS);

  try {
    // Only on Linux is a priority the thread's own. When CPU is short, the workers get it and the recording thins out.
    if (process.platform === "linux") setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    log.debug("the recorder keeps the priority of the process");
  }
  try {
    folder.prepare();
  } catch (error) {
    reportFailure(error);
  }
}
