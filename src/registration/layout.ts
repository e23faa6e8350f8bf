// Which policies stand behind which webhook. A registered path names its layout, so a replica knows what the call is for.
import { createHash } from "node:crypto";
import { z } from "zod";
import { groupHooks } from "../admission/hooks.ts";
import type { Policy } from "../admission/policy.ts";
import { PHASES } from "../sdk/request.ts";
import type { WebhookConfiguration } from "./configurations.ts";

export const LAYOUT_ANNOTATION = "sluice.internal/layout";
export const DIGEST_DIGITS = 12;

const layoutSchema = z.object({
  /** Changes with the policies' names, rules and ways of being called. */
  digest: z.string(),
  /** By the route of each webhook, the tags of its policies. */
  hooks: z.record(z.string(), z.array(z.string())),
  /** Where the cluster's objects are policies: changes with what the config says of them. */
  objects: z.string().optional(),
});

export type Layout = z.infer<typeof layoutSchema>;

const sha256 = (text: string) => createHash("sha256").update(text).digest();

export const digitsOf = (value: unknown, count = DIGEST_DIGITS) =>
  String(sha256(JSON.stringify(value)).readUIntBE(0, 6) % 10 ** count).padStart(count, "0");

/** Short, as thousands may have to fit in an annotation. */
export const tagOf = (name: string) => sha256(name).toString("base64url", 0, 6);

/** Policies from the cluster's objects are no part of it: their webhooks' paths name them in another way. */
export function layoutOf(policies: readonly Policy[], objectSettings?: object): Layout {
  const groups = PHASES.flatMap((phase) => groupHooks(policies, phase)).filter(({ objects }) => !objects);
  const objects = objectSettings && digitsOf(objectSettings);
  const described = groups.map(({ path, members }) => [
    path,
    members.map(({ owner, rule }) => [owner.name, rule, owner.writes.length > 0]),
  ]);
  return {
    digest: digitsOf(objects ? [described, objects] : described),
    ...(objects && { objects }),
    hooks: Object.fromEntries(
      groups.map(({ path, members }) => [path, [...new Set(members.map(({ owner }) => tagOf(owner.name)))]]),
    ),
  };
}

export function layoutIn(configuration: WebhookConfiguration | undefined): Layout | undefined {
  try {
    return layoutSchema.parse(JSON.parse(configuration?.metadata.annotations?.[LAYOUT_ANNOTATION] ?? ""));
  } catch {
    return undefined;
  }
}

/**
 * Who answers a webhook of another layout: by route, the policies that it was registered for. A policy that it does not
 * know waits for its own registration, unless one that it does know is gone, whose successor the new one may be.
 */
export function standInsFor({ hooks }: Layout, policies: readonly Policy[]): Map<string, Policy[]> {
  const byTag = new Map(policies.filter((it) => !it.isClusterObject).map((policy) => [tagOf(policy.name), policy]));
  const known = new Set(Object.values(hooks).flat());
  const newcomers = [...byTag].filter(([tag]) => !known.has(tag)).map(([, policy]) => policy);
  return new Map(
    Object.entries(hooks).map(([path, tags]) => {
      const held = tags.flatMap((tag) => byTag.get(tag) ?? []);
      return [path, held.length < tags.length ? [...held, ...newcomers] : held];
    }),
  );
}
