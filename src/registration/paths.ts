// The URL path of a registered webhook: its route, then digits that tell a replica more of the call.
import { randomBytes } from "node:crypto";
import type { HookPlan } from "../admission/hooks.ts";
import type { Phase } from "../sdk/request.ts";
import type { WebhookConfiguration } from "./configurations.ts";
import { DIGEST_DIGITS } from "./layout.ts";

const [ENFORCING, TRIAL] = ["1", "2"];
const TIME_DIGITS = 11;
const RANDOM_DIGITS = 39;

const SUFFIX = `([${ENFORCING}${TRIAL}])(\\d{${DIGEST_DIGITS}})(\\d{${TIME_DIGITS + RANDOM_DIGITS}})?`;
const PATH = new RegExp(`(/(mutate|validate)/(?:default|h[0-9a-f]{10}))-${SUFFIX}$`);

export interface RegisteredPath {
  readonly route: string;
  readonly phase: Phase;
  readonly isTrial: boolean;
  /** Of the layout. */
  readonly digest: string;
  /** Only where a plugin writes. Those who may read the configuration know it, and so does the API server. */
  readonly secret: string | undefined;
}

/** Digits alone follow the hyphen, as a replica of any release then answers the call during an upgrade. */
export const registeredPath = ({ path, isTrial, writes }: HookPlan, digest: string, secret: string) =>
  `${path}-${isTrial ? TRIAL : ENFORCING}${digest}${writes ? secret : ""}`;

export function parsePath(path: string): RegisteredPath | undefined {
  const [, route, phase, kind, digest = "", secret] = PATH.exec(path) ?? [];
  return route ? { route, phase: phase as Phase, isTrial: kind === TRIAL, digest, secret } : undefined;
}

/** It begins with its time, in seconds. */
export function newSecret(): string {
  const random = BigInt(`0x${randomBytes(16).toString("hex")}`).toString();
  return String(Math.floor(Date.now() / 1000)).padStart(TIME_DIGITS, "0") + random.padStart(RANDOM_DIGITS, "0");
}

export const ageMsOf = (secret: string) => Date.now() - Number(secret.slice(0, TIME_DIGITS)) * 1000;

export const secretIn = ({ webhooks = [] }: WebhookConfiguration): string | undefined =>
  webhooks.map(({ clientConfig: { url, service } }) => parsePath(url ?? service?.path ?? "")?.secret).find(Boolean);
