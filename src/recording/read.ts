// Reads recordings and audit logs, one entry at a time.
import * as z from "zod";
import { checkReview, InvalidReview } from "../admission/parse-review.ts";
import { PHASES } from "../sdk/request.ts";
import { REVIEW_VERSIONS } from "../admission/response.ts";
import { firstIssue } from "../sdk/issues.ts";
import { unreadable } from "../documents/read.ts";
import { InputError } from "../base/errors.ts";
import { isObject, parseJson, type JsonObject } from "../kube/json.ts";
import { auditEventSchema, patchSchema, type AuditEvent } from "./audit-event.ts";
import { FORMAT, VERSION, type RecordedReview } from "./format.ts";
import { linesOf } from "./lines.ts";

/** A `fault` is input that is lost. A `note` is to be expected of a file that is still being written. */
export type Entry =
  | { readonly type: "review"; readonly place: string; readonly review: RecordedReview }
  | { readonly type: "event"; readonly place: string; readonly event: AuditEvent }
  | { readonly type: "fault" | "note"; readonly message: string };

const names = z.array(z.string());

const recordSchema = z.object({
  time: z.string(),
  phase: z.enum(PHASES),
  path: z.string(),
  plugins: names,
  elsewhere: names.optional(),
  request: z.unknown(),
  verdict: z.object({
    allowed: z.boolean(),
    refusal: z
      .object({
        code: z.number(),
        message: z.string(),
        plugin: z.string().optional(),
        fault: z.enum(["error", "timeout"]).optional(),
      })
      .optional(),
    patch: patchSchema.optional(),
    warnings: names.optional(),
    auditAnnotations: z.record(z.string(), z.string()).optional(),
  }),
  removed: names,
});

const isAudit = ({ apiVersion, kind }: JsonObject) =>
  apiVersion === "audit.k8s.io/v1" && (kind === "Event" || kind === "EventList");

function entryOf(value: unknown, place: string, isEvent: boolean): Entry {
  try {
    if (isEvent) return { type: "event", place, event: auditEventSchema.parse(value) };
    const record = recordSchema.parse(value);
    const { request } = checkReview({ kind: "AdmissionReview", apiVersion: REVIEW_VERSIONS[0], ...record });
    return { type: "review", place, review: { ...record, request } };
  } catch (error) {
    if (error instanceof z.ZodError) return { type: "fault", message: `${place}: ${firstIssue(error).text}` };
    if (error instanceof InvalidReview) return { type: "fault", message: `${place}: ${error.message}` };
    throw error;
  }
}

function checkVersion({ version }: JsonObject, place: string): void {
  if (version === VERSION) return;
  if (typeof version !== "number" || version < VERSION)
    throw new InputError(`${place}: the header has no valid version`);
  throw new InputError(
    `${place}: the recording is of version ${version}, and this release reads up to version ${VERSION}; upgrade Sluice`,
  );
}

/** The parser's own message would quote the line. */
function objectIn(text: string): JsonObject | undefined {
  try {
    const value = parseJson(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** A bad line does not keep the others from being read. */
export async function* entriesOf(file: string): AsyncGenerator<Entry> {
  let isKnown = false;
  try {
    for await (const { number, text, isEnded } of linesOf(file)) {
      if (text.trim() === "") continue;
      const place = `${file}:${number}`;
      const value = objectIn(text);
      if (!value && !isEnded && text.startsWith("{")) {
        yield { type: "note", message: `${place}: the file is cut short here, and was read up to the cut` };
      } else if (value?.format === FORMAT) {
        checkVersion(value, place);
      } else if (!isKnown && !(value && isAudit(value))) {
        throw new InputError(
          `${place}: expected a recording's header or an audit.k8s.io/v1 Event or EventList, as one line of JSON`,
        );
      } else if (value && isAudit(value) && value.kind === "EventList") {
        for (const item of [value.items ?? []].flat()) yield entryOf(item, place, true);
      } else {
        yield value
          ? entryOf(value, place, isAudit(value))
          : { type: "fault", message: `${place}: the line is not a JSON object` };
      }
      isKnown = true;
    }
  } catch (error) {
    // Rotation may delete a file between the listing and the reading.
    const type = (error as NodeJS.ErrnoException).code === "ENOENT" ? "note" : "fault";
    yield { type, message: (error instanceof InputError ? error : unreadable(file, error)).message };
  }
}
