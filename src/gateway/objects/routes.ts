// Who answers a webhook of policy objects. The registration lags behind the plan, and replicas see changes in batches of
// their own, so a call may stand for other members than this replica would give that webhook.
import { LRUCache } from "lru-cache";
import type { HookGroup } from "../../admission/hooks.ts";
import { nowMs } from "../../base/clock.ts";
import { membersOf } from "../../registration/paths.ts";
import type { RouteName } from "../pool/route-ids.ts";

/** A policy whose change moves it to another webhook also answers the old one, until that is registered without it. */
const LINGER_MS = 5 * 60_000;
/** As long as a request can wait under the id of a route. */
const WAITING_MS = 30_000;
const MAX_PATHS = 1024;

interface History extends Pick<HookGroup, "path" | "phase" | "isTrial"> {
  names: readonly string[];
  /** By name, until when. */
  readonly left: Map<string, number>;
  /** The same for the digests of its earlier members. */
  readonly earlier: Map<string, number>;
}

function expire(until: Map<string, number>, now: number): void {
  for (const [key, untilMs] of until) if (untilMs < now) until.delete(key);
}

export class ObjectRoutes {
  readonly #paths = new LRUCache<string, History>({ max: MAX_PATHS });

  /** Each path has a route for its present members, under their digest, and one for any others, under the path alone. */
  *routesFor(hooks: readonly HookGroup[]): Generator<[string, RouteName]> {
    const now = nowMs();
    const current = new Map(hooks.map((it) => [it.path, [...new Set(it.members.map(({ owner }) => owner.name))]]));
    const held = new Set([...current.values()].flat());
    for (const { path, phase, isTrial } of hooks)
      if (!this.#paths.get(path))
        this.#paths.set(path, { path, phase, isTrial, names: [], left: new Map(), earlier: new Map() });
    for (const history of Array.from(this.#paths.values())) {
      const { path, phase, isTrial, left, earlier } = history;
      const names = current.get(path) ?? [];
      const members = new Set(names);
      if (history.names.length > 0) earlier.set(membersOf(history.names), now + WAITING_MS);
      for (const name of history.names) if (!members.has(name)) left.set(name, now + LINGER_MS);
      for (const name of left.keys()) if (members.has(name) || !held.has(name)) left.delete(name);
      history.names = names;
      expire(left, now);
      expire(earlier, now);
      if (names.length + left.size + earlier.size === 0) {
        this.#paths.delete(path);
        continue;
      }
      const isPlain = names.length > 0 && left.size === 0;
      const other = isPlain ? { path, phase } : { path, phase, isTrial, policies: [...names, ...left.keys()] };
      for (const digest of ["", ...earlier.keys()]) yield [path + digest, other];
      if (names.length > 0) yield [path + membersOf(names), { path, phase }];
    }
  }
}
