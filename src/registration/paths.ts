// The URL path of a registered webhook: its route, then digits that tell a replica more of the call.
import { randomBytes } from "node:crypto";
import type { HookPlan } from "../admission/hooks.ts";
import type { Phase } from "../sdk/request.ts";
import type { Webhook, WebhookConfiguration } from "./configurations.ts";
import { DIGEST_DIGITS, digitsOf, type Layout } from "./layout.ts";
import { STAMP_DIGITS } from "../plan/objects/stamp.ts";

const [ENFORCING, TRIAL] = ["1", "2"];
const TIME_DIGITS = 11;
const RANDOM_DIGITS = 39;

const MEMBERS_DIGITS = 6;

const SECRET = `(\\d{${TIME_DIGITS + RANDOM_DIGITS}})?`;
const SUFFIX = `([${ENFORCING}${TRIAL}])(\\d{${DIGEST_DIGITS}})`;
const OBJECTS = `(?:(\\d{${STAMP_DIGITS}})(\\d{${MEMBERS_DIGITS}}))?`;
const PATH = new RegExp(`(/(mutate|validate)/(?:default|[ho][0-9a-f]{10}))-${SUFFIX}${OBJECTS}${SECRET}$`);

export interface RegisteredPath {
  readonly route: string;
  readonly phase: Phase;
  readonly isTrial: boolean;
  /** Of the layout or, for a webhook of policy objects, of the config's settings for them. */
  readonly digest: string;
  /** Only for such a webhook: the newest of its objects, and a digest of all their names. */
  readonly stamp: string | undefined;
  readonly members: string | undefined;
  /** Only where a plugin writes. Those who may read the configuration know it, and so does the API server. */
  readonly secret: string | undefined;
}

export const membersOf = (names: readonly string[]) => digitsOf(names, MEMBERS_DIGITS);

/** Digits alone follow the hyphen, as a replica of any release then answers the call during an upgrade. */
export function registeredPath(hook: HookPlan, { digest, objects }: Layout, secret: string): string {
  const { path, isTrial, writes, stamp, policies } = hook;
  const held = stamp ? `${objects}${stamp}${membersOf(policies)}` : digest;
  return `${path}-${isTrial ? TRIAL : ENFORCING}${held}${writes ? secret : ""}`;
}

export function parsePath(path: string): RegisteredPath | undefined {
  const [, route, phase, kind, digest = "", stamp, members, secret] = PATH.exec(path) ?? [];
  return route ? { route, phase: phase as Phase, isTrial: kind === TRIAL, digest, stamp, members, secret } : undefined;
}

export const pathOf = ({ clientConfig: { url, service } }: Webhook) => parsePath(url ?? service?.path ?? "");

/** It begins with its time, in seconds. */
export function newSecret(): string {
  const random = BigInt(`0x${randomBytes(16).toString("hex")}`).toString();
  return String(Math.floor(Date.now() / 1000)).padStart(TIME_DIGITS, "0") + random.padStart(RANDOM_DIGITS, "0");
}

export const ageMsOf = (secret: string) => Date.now() - Number(secret.slice(0, TIME_DIGITS)) * 1000;

export const secretIn = ({ webhooks = [] }: WebhookConfiguration): string | undefined =>
  webhooks.map((it) => pathOf(it)?.secret).find(Boolean);
