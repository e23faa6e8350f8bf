import * as z from "zod";
import { MODES } from "../../admission/policy.ts";
import { termsOfMode } from "../../admission/variants.ts";
import { LOG_LEVELS } from "../../base/log.ts";
import { DEFAULT_CERTIFICATE_SETTINGS as certificates } from "./certificates.ts";
import { dnsLabelFault } from "../../kube/names.ts";
import { kubermaticOsm } from "../../plugins/kubermatic/profile.ts";
import { checkedText, hookSettingsSchema, labelSelectorSchema } from "../../sdk/schemas.ts";
import { groupSlip, namespaceSlip, userSlip } from "./exempt-names.ts";
import { PROFILES } from "../profiles.ts";

/** A key with nothing after it is `null` in YAML, and means the same as no key. */
const orEmpty = <T extends z.ZodType>(schema: T, empty: object) => z.preprocess((value) => value ?? empty, schema);
const section = <T extends z.ZodRawShape>(keys: T) => orEmpty(z.strictObject(keys), {});
const listOf = <T extends z.ZodType>(item: T) => orEmpty(z.array(item), []);
const seconds = (standard: number) => z.number().positive().default(standard);

const namespaceName = z.string().refine((name) => !dnsLabelFault(name), "expected the name of a namespace");

const httpHost = z
  .string()
  .regex(/^(?:[-.a-z0-9]+|\[[\da-f:]+\])(?::\d{1,5})?$/, "expected a host or host:port, in lower case");

const policyName = z.string().regex(/^\w[\w./-]{0,252}$/, "expected letters, digits and . / _ -");

const namespaceMode = z
  .strictObject({
    mode: z.enum(MODES).describe("The mode in these namespaces"),
    namespaces: z.array(namespaceName).min(1).optional().describe("The namespace is one of these"),
    namespaceSelector: labelSelectorSchema.optional().describe("The namespace's labels match"),
  })
  .refine((it) => termsOfMode(it).length > 0, "expected namespaces, or a namespaceSelector that is not empty");

/** Each term of a selector multiplies the webhooks that say "and none of the earlier". */
const MAX_MODE_WEBHOOKS = 16;

const namespaceModes = listOf(namespaceMode).refine(
  (modes) =>
    modes.length <= MAX_MODE_WEBHOOKS &&
    modes.reduce((count, it) => count * termsOfMode(it).length, 1) <= MAX_MODE_WEBHOOKS,
  "too many entries or labels: give the namespaces one label for each mode",
);

const plugin = z.strictObject({
  name: z
    .string()
    .regex(/^\w[\w./-]{0,329}(\/\*)?$/, "expected letters, digits and . / _ -")
    .describe("A built-in plugin or CEL policy, which this sets up, or a name for your own plugin"),
  as: policyName.optional().describe("What this listing goes by, for a plugin that is listed twice"),
  module: z.string().min(1).optional().describe("Your plugin: .mjs, .js or .ts, relative to this file"),
  enabled: z.boolean().default(true).describe("false takes a plugin out of its profile"),
  config: z.unknown().optional().describe("Given to the plugin's function"),
  mode: z
    .enum(MODES)
    .default("enforce")
    .describe("warn and audit report what the plugin would do, and let the request through"),
  modes: namespaceModes.describe("Other modes for some namespaces; the first entry that a namespace meets holds"),
  workloads: z
    .enum(["warn", "enforce", "off"])
    .optional()
    .describe("What becomes of a pod policy's findings on the template of a workload: warn, or off for a CEL policy"),
  webhook: orEmpty(hookSettingsSchema, {}).describe("How the API server calls all of the plugin's rules"),
});

const namesOf = (name: z.ZodString) => z.array(name.min(1)).min(1).optional();
const selector = labelSelectorSchema
  .refine(
    ({ matchLabels = {}, matchExpressions = [] }) => Object.keys(matchLabels).length + matchExpressions.length > 0,
    {
      message: "an empty selector would exempt everything",
    },
  )
  .optional();

const exemption = z
  .strictObject({
    reason: z.string().trim().min(1).max(1024).describe("Why; it goes into the audit log"),
    expires: z
      .union(
        [z.iso.date(), z.iso.datetime({ offset: true })],
        "expected a date or time such as 2030-01-31 or 2030-01-31T18:00:00Z",
      )
      .transform((text) => Date.parse(text))
      .optional()
      .describe("A time with its zone, or a date, which means 00:00 UTC on that day"),
    plugins: namesOf(z.string()).describe("The plugins to skip; by default, all"),
    namespaces: namesOf(checkedText(namespaceSlip)).describe("The request is in one of these"),
    namespaceSelector: selector.describe("The namespace's labels match"),
    objectSelector: selector.describe("The object's labels match"),
    users: namesOf(checkedText(userSlip)).describe("The requester is one of these"),
    groups: namesOf(checkedText(groupSlip)).describe("The requester is in one of these"),
  })
  .refine((it) => it.namespaces ?? it.namespaceSelector ?? it.objectSelector ?? it.users ?? it.groups, {
    message: "expected at least one of namespaces, namespaceSelector, objectSelector, users and groups",
  });

const keys = z.strictObject({
  version: z.literal(1, "expected 1").describe("The version of this format"),
  profiles: listOf(z.enum(Object.keys(PROFILES))).describe("Sets of built-in plugins"),
  plugins: listOf(plugin).describe("Plugins to add or set up; your own run as listed, after the built-in ones"),
  policies: listOf(z.string().min(1)).describe("Files and folders of CEL policies, relative to this file"),
  exemptions: listOf(exemption).describe("Each skips plugins for a request that meets all of its conditions"),
  kyverno: section({
    mode: z
      .enum(MODES)
      .default("enforce")
      .describe("For the cluster's policy objects that plugins does not list; only enforce writes their status"),
    exceptionNamespaces: z
      .array(namespaceName)
      .optional()
      .describe("The namespaces whose PolicyExceptions count; by default, Sluice's own"),
    httpHosts: listOf(httpHost).describe("The hosts that policies may call, each as host or host:port"),
  }),
  authorization: z
    .enum(["api-server", "snapshot"])
    .default("api-server")
    .describe("Who answers a plugin's access checks; snapshot knows RBAC alone"),
  logLevel: z.enum(LOG_LEVELS).default("info").describe("The least severe lines to log"),
  limits: section({
    // A request of 3 MiB and its stored object of 1.5 MiB, each spelled in six bytes a character, make 27 MiB.
    maxBodyMiB: z.int().min(7).max(256).default(32).describe("A larger review gets 413"),
    maxQueuedMiB: z
      .int()
      .min(7)
      .max(1024)
      .default(128)
      .describe("Bounds the bodies of reviews that wait or run; past it, 429"),
    maxQueuedRequests: z
      .int()
      .min(1)
      .max(32_768)
      .default(2048)
      .describe("Bounds the reviews that wait or run; past it, 429"),
    maxQueueWaitMs: z.int().min(1).default(500).describe("Once a review has waited this long, excess load gets 429"),
    maxConnections: z.int().min(1).default(4096).describe("Past it, the longest-idle connection is closed"),
    workerHeapMiB: z.int().min(32).default(512).describe("Past it, the worker is replaced"),
  }).refine(({ maxBodyMiB, maxQueuedMiB }) => maxQueuedMiB >= maxBodyMiB, {
    path: ["maxQueuedMiB"],
    message: "must be at least maxBodyMiB",
  }),
  snapshot: section({
    maxMiB: z.int().min(32).max(2000).default(512).describe("Bounds the shared snapshot of the cluster"),
    maxStaleSeconds: z
      .number()
      .min(4)
      .default(180)
      .describe("After this long with no word of a kind from the API server, reads of it fail"),
  }),
  certificates: section({
    keyType: z.enum(["ecdsa", "rsa"]).default(certificates.keyType).describe("The type of new keys"),
    leafLifetimeSeconds: seconds(certificates.leafLifetimeSeconds).describe("How long a serving certificate is valid"),
    caLifetimeSeconds: seconds(certificates.caLifetimeSeconds).describe("How long a CA is valid"),
    propagationSeconds: seconds(certificates.propagationSeconds).describe(
      "How long a new root is trusted before it is used",
    ),
  }),
  registration: section({
    kubermatic: section({
      namespace: namespaceName.describe("Also keep Kubermatic's objects, for the manager in this namespace"),
    }).optional(),
  }),
  lease: section({
    name: z
      .string()
      .regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/, "expected a lower-case DNS name")
      .default("sluice")
      .describe("The Lease that elects the replica which registers and runs controllers"),
    durationSeconds: z.int().min(1).default(15).describe("How long the Lease lasts unless it is renewed"),
  }),
  tracing: section({
    endpoint: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe("An OTLP/HTTP URL; without it, the OTEL_* variables decide"),
    sampleRatio: z
      .number()
      .min(0)
      .max(1)
      .default(0)
      .describe("The share of reviews to trace that come with no traceparent"),
  }),
  decisionLog: section({
    enabled: z.boolean().default(true).describe("Log each refusal, would-be refusal, exemption and fault"),
    sampleRatio: z.number().min(0).max(1).default(0).describe("The share of admissions to log too"),
    maxPerSecond: z.int().min(1).max(100_000).default(100).describe("For refusals and faults, and again for the rest"),
    events: z.boolean().default(true).describe("Show a refusal of a controller's pod as an Event on the workload"),
  }),
  reports: section({
    enabled: z
      .boolean()
      .optional()
      .describe("Keep a PolicyReport for each stored object that a policy judges; on with the kyverno profile"),
    maxWritesPerSecond: z.int().min(1).max(1000).default(50).describe("Bounds the writes of reports"),
  }),
  recording: section({
    directory: z
      .string()
      .min(1)
      .optional()
      .describe("Where to record reviews and their verdicts; without it, recording is off"),
    sampleRatio: z.number().min(0).max(1).default(1).describe("The share of reviews to record"),
    maxMiB: z.int().min(1).default(256).describe("Bounds the recordings on disk"),
    maxQueuedMiB: z.int().min(1).max(1024).default(8).describe("Bounds the reviews that wait to be recorded"),
  }),
  startup: section({
    warmUpSeconds: z.number().min(0).max(30).default(3).describe("The most that a replica spends on its warm-up"),
  }),
  shutdown: section({
    delaySeconds: z.number().min(0).default(5).describe("How long to keep listening after SIGTERM"),
    drainSeconds: seconds(30).describe("How long to wait then for reviews under way"),
  }),
});

/** Kubermatic's webhooks fail closed, so a path of theirs that no plugin serves would block every write. */
function servesKubermatic({ registration, profiles, plugins }: z.infer<typeof keys>): boolean {
  const isEnabled = (name: string) =>
    plugins.find((entry) => entry.name === name)?.enabled ?? profiles.includes("kubermatic-osm");
  return !registration.kubermatic || kubermaticOsm.plugins.every(({ name }) => isEnabled(name));
}

export const configSchema = keys.refine(servesKubermatic, {
  path: ["registration", "kubermatic"],
  message: "needs the profile kubermatic-osm, with all of its plugins enabled",
});

export type Config = z.infer<typeof configSchema>;

export const keepsReports = ({ reports, profiles }: Pick<Config, "reports" | "profiles">) =>
  reports.enabled ?? profiles.includes("kyverno");

export type PluginEntry = Config["plugins"][number];
