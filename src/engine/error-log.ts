import { LRUCache } from "lru-cache";
import { messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { placeInBundle } from "../plan/bundle.ts";
import type { PolicyCode } from "../plan/spec.ts";

const REPEAT_AFTER_MS = 10_000;

/**
 * Logs where a plugin failed, at most once in ten seconds for each. The error's message may quote the request, so it goes
 * only to the requester, who sent that.
 */
export function errorLogger(log: Logger): (policy: PolicyCode | undefined, error: unknown) => void {
  const recent = new LRUCache<string, true>({ max: 256, ttl: REPEAT_AFTER_MS });
  return (policy, error) => {
    const { name: plugin, source } = policy ?? {};
    if (recent.has(plugin ?? "")) return;
    recent.set(plugin ?? "", true);
    const frames = error instanceof Error ? (error.stack?.slice(String(error).length) ?? "") : "";
    const at = source && "bundle" in source ? placeInBundle(source.bundle, error) : /file:\S+:\d+/.exec(frames)?.[0];
    const name = error instanceof Error ? error.name : typeof error;
    log.error(
      { plugin, error: name, cause: name === "Unreadable" ? messageOf(error) : undefined, at },
      "a plugin failed",
    );
  };
}
