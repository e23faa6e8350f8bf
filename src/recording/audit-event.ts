// What is read of kube-apiserver's audit events.
import * as z from "zod";
import { parseJson } from "../kube/json.ts";
import { CONFIGURATION_NAME } from "../base/names.ts";

const PATCH_KEY = /^patch\.webhook\.admission\.k8s\.io\/round_\d+_index_\d+$/;
const { compare: byNumber } = new Intl.Collator("en", { numeric: true });

const text = z.string().optional();

export const patchSchema = z.array(
  z.union([
    z.object({ op: z.literal("remove"), path: z.string() }),
    z.object({ op: z.enum(["add", "replace"]), path: z.string(), value: z.unknown() }),
  ]),
);

const user = z.object({
  username: text,
  uid: text,
  groups: z.array(z.string()).optional(),
  extra: z.record(z.string(), z.array(z.string())).optional(),
});

const eventSchema = z.object({
  auditID: z.string().min(1),
  stage: z.string(),
  verb: z.string(),
  requestURI: z.string(),
  requestReceivedTimestamp: z.string(),
  user,
  impersonatedUser: user.optional(),
  objectRef: z
    .object({ apiGroup: text, apiVersion: text, resource: text, subresource: text, namespace: text, name: text })
    .optional(),
  responseStatus: z.object({ code: z.number().optional(), message: text }).optional(),
  requestObject: z.unknown().optional(),
  responseObject: z.unknown().optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

/** From the level Request up, the API server notes each webhook's patch in an annotation. */
function ourPatches(annotations: Record<string, string> = {}): unknown[] {
  const keys = Object.keys(annotations).filter((key) => PATCH_KEY.test(key));
  return keys.sort(byNumber).flatMap((key) => {
    const { configuration, patch } = parseJson(annotations[key] ?? "") as { configuration?: string; patch?: unknown };
    return configuration === CONFIGURATION_NAME ? patch : [];
  });
}

export const auditEventSchema = eventSchema.transform((event, context) => {
  try {
    return { ...event, patch: patchSchema.parse(ourPatches(event.annotations)) };
  } catch {
    context.addIssue({ code: "custom", path: ["annotations"], message: "a webhook's patch cannot be read" });
    return z.NEVER;
  }
});

export type AuditEvent = z.infer<typeof auditEventSchema>;
