import { LRUCache } from "lru-cache";
import { parseGoDuration } from "../../kube/duration.ts";
import type { Phase } from "../../sdk/request.ts";
import { phaseOfRoute } from "../pool/route-ids.ts";
import type { Destination, RouteTable } from "../routing.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** kube-apiserver asks for at most 30 s. */
const MAX_TIMEOUT_MS = 60_000;

/** What a URL asks for. */
export interface Target extends Destination {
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
export function createTargets({ find }: Pick<RouteTable, "find">): (url: string) => Target | undefined {
  const known = new LRUCache<string, Target>({ max: 512 });
  return (url) => {
    const cached = known.get(url);
    if (cached) return cached;
    const [path = "", query] = url.split("?", 2);
    const { route, secret, stamp } = find(path) ?? { route: null };
    if (route === null) return undefined;
    const phase = route === undefined ? (path.startsWith("/mutate") ? "mutate" : "validate") : phaseOfRoute(route);
    const target = { route, secret, stamp, phase, budgetMs: budgetOf(new URLSearchParams(query).get("timeout")) };
    if (route !== undefined) known.set(url, target);
    return target;
  };
}
