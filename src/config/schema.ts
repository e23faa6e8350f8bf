import * as z from "zod";
import { MODES } from "../admission/mode.ts";
import { hookSettingsSchema, labelSelectorSchema } from "../admission/schemas.ts";
import { DEFAULT_CERTIFICATE_SETTINGS as certificates } from "../certs/types.ts";
import { dnsLabelFault } from "../kube/names.ts";
import { LOG_LEVELS } from "../log.ts";
import { PROFILES } from "../plugins/catalogue.ts";
import { kubermaticOsm } from "../plugins/kubermatic/profile.ts";

/** A key with nothing after it is `null` in YAML, and means the same as no key. */
const orEmpty = <T extends z.ZodType>(schema: T, empty: object) => z.preprocess((value) => value ?? empty, schema);
const section = <T extends z.ZodRawShape>(keys: T) => orEmpty(z.strictObject(keys), {});
const listOf = <T extends z.ZodType>(item: T) => orEmpty(z.array(item), []);
const seconds = (standard: number) => z.number().positive().default(standard);

const namespaceName = z.string().refine((name) => !dnsLabelFault(name), "expected the name of a namespace");

const plugin = z.strictObject({
  name: z.string().regex(/^\w[\w./-]{0,252}$/, "expected letters, digits and . / _ -"),
  module: z.string().min(1).optional(),
  enabled: z.boolean().default(true),
  config: z.unknown().optional(),
  mode: z.enum(MODES).default("enforce"),
  webhook: orEmpty(hookSettingsSchema, {}),
});

const names = z.array(z.string().min(1)).min(1).optional();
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
    reason: z.string().trim().min(1).max(1024),
    expires: z
      .union(
        [z.iso.date(), z.iso.datetime({ offset: true })],
        "expected a date or time such as 2030-01-31 or 2030-01-31T18:00:00Z",
      )
      .transform((text) => Date.parse(text))
      .optional(),
    plugins: names,
    namespaces: names,
    namespaceSelector: selector,
    objectSelector: selector,
    users: names,
    groups: names,
  })
  .refine((it) => it.namespaces ?? it.namespaceSelector ?? it.objectSelector ?? it.users ?? it.groups, {
    message: "expected at least one of namespaces, namespaceSelector, objectSelector, users and groups",
  });

const keys = z.strictObject({
  version: z.literal(1, "expected 1"),
  profiles: listOf(z.enum(Object.keys(PROFILES))),
  plugins: listOf(plugin),
  exemptions: listOf(exemption),
  authorization: z.enum(["api-server", "snapshot"]).default("api-server"),
  logLevel: z.enum(LOG_LEVELS).default("info"),
  limits: section({
    // A request of 3 MiB and its stored object of 1.5 MiB, each spelled in six bytes a character, make 27 MiB.
    maxBodyMiB: z.int().min(7).max(256).default(32),
    maxQueuedMiB: z.int().min(7).max(1024).default(128),
    maxQueuedRequests: z.int().min(1).max(32_768).default(2048),
    maxQueueWaitMs: z.int().min(1).default(500),
    maxConnections: z.int().min(1).default(4096),
    workerHeapMiB: z.int().min(32).default(512),
  }).refine(({ maxBodyMiB, maxQueuedMiB }) => maxQueuedMiB >= maxBodyMiB, {
    path: ["maxQueuedMiB"],
    message: "must be at least maxBodyMiB",
  }),
  snapshot: section({
    maxMiB: z.int().min(32).max(2000).default(512),
    maxStaleSeconds: z.number().min(4).default(180),
  }),
  certificates: section({
    keyType: z.enum(["ecdsa", "rsa"]).default(certificates.keyType),
    leafLifetimeSeconds: seconds(certificates.leafLifetimeSeconds),
    caLifetimeSeconds: seconds(certificates.caLifetimeSeconds),
    propagationSeconds: seconds(certificates.propagationSeconds),
  }),
  registration: section({
    kubermatic: section({ namespace: namespaceName }).optional(),
  }),
  lease: section({
    name: z
      .string()
      .regex(/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/, "expected a lower-case DNS name")
      .default("sluice"),
    durationSeconds: z.int().min(1).default(15),
  }),
  tracing: section({
    endpoint: z.url({ protocol: /^https?$/ }).optional(),
    sampleRatio: z.number().min(0).max(1).default(0),
  }),
  recording: section({
    directory: z.string().min(1).optional(),
    sampleRatio: z.number().min(0).max(1).default(1),
    maxMiB: z.int().min(1).default(256),
    maxQueuedMiB: z.int().min(1).max(1024).default(8),
  }),
  shutdown: section({
    delaySeconds: z.number().min(0).default(5),
    drainSeconds: seconds(30),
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

export type PluginEntry = Config["plugins"][number];
