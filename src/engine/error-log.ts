import { LRUCache } from "lru-cache";
import type { LogLine } from "../gateway/pool/protocol.ts";
import { placeInBundle } from "../plan/bundle.ts";
import type { ChainSpec } from "../plan/spec.ts";

const REPEAT_AFTER_MS = 10_000;

/**
 * Logs where a plugin failed, at most once in ten seconds for each. The error's message may quote the request, so it goes
 * only to the requester, who sent that.
 */
export function errorLogger(
  spec: ChainSpec,
  log: (line: LogLine) => void,
): (plugin: string | undefined, error: unknown) => void {
  const recent = new LRUCache<string, true>({ max: 256, ttl: REPEAT_AFTER_MS });
  return (plugin, error) => {
    if (recent.has(plugin ?? "")) return;
    recent.set(plugin ?? "", true);
    const source = spec.plugins.find(({ name }) => name === plugin)?.source;
    const frames = error instanceof Error ? (error.stack?.slice(String(error).length) ?? "") : "";
    const at = source && "bundle" in source ? placeInBundle(source.bundle, error) : /file:\S+:\d+/.exec(frames)?.[0];
    log({
      level: "error",
      message: "a plugin failed",
      fields: { plugin, error: error instanceof Error ? error.name : typeof error, at },
    });
  };
}
