import { LRUCache } from "lru-cache";
import { parseGoDuration } from "../../kube/duration.ts";
import type { Phase } from "../../sdk/request.ts";
import { phaseOfRoute } from "../pool/route-ids.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** kube-apiserver asks for at most 30 s. */
const MAX_TIMEOUT_MS = 60_000;

/** What a URL asks for. */
export interface Target {
  readonly route: number;
  readonly phase: Phase;
  /** `undefined` if the query's timeout is no positive duration. */
  readonly budgetMs: number | undefined;
}

/** The caller rounds its timeout up to whole seconds, so a refusal has to leave early to be heard. */
function budgetOf(timeout: string | null): number | undefined {
  const timeoutMs = timeout === null ? DEFAULT_TIMEOUT_MS : Number(parseGoDuration(timeout) ?? 0n) / 1e6;
  return timeoutMs > 0 ? Math.min(timeoutMs, MAX_TIMEOUT_MS) - Math.min(timeoutMs * 0.15, 500) : undefined;
}

/** Callers use a handful of URLs, so each is parsed once. */
export function createTargets(paths: ReadonlyMap<number, string>): (url: string) => Target | undefined {
  const known = new LRUCache<string, Target>({ max: 512 });
  const ids = new Map([...paths].map(([id, path]) => [path, id]));
  return (url) => {
    const cached = known.get(url);
    if (cached) return cached;
    const [path = "", query] = url.split("?", 2);
    // During a roll-out, a webhook that another config registered gets the whole phase: more rules, never fewer.
    const route =
      ids.get(path) ?? ids.get(/^\/(mutate|validate)(?=\/(default|h[0-9a-f]{10})(-\d+)?$)/.exec(path)?.[0] ?? "");
    if (route === undefined) return undefined;
    const phase = phaseOfRoute(route);
    const target = { route, phase, budgetMs: budgetOf(new URLSearchParams(query).get("timeout")) };
    known.set(url, target);
    return target;
  };
}
