// From a URL path to the policies that answer it, also where another plan registered that path.
import { LRUCache } from "lru-cache";
import { groupHooks, type HookGroup } from "../admission/hooks.ts";
import type { Policy } from "../admission/policy.ts";
import { planRoutes } from "../admission/routes.ts";
import type { Plan } from "../plan/plan.ts";
import { layoutOf, standInsFor, type Layout } from "../registration/layout.ts";
import { parsePath, type RegisteredPath } from "../registration/paths.ts";
import { PHASES } from "../sdk/request.ts";
import { ObjectRoutes } from "./objects/routes.ts";
import { RouteBit, RouteIds, type NumberedRoutes, type RouteName } from "./pool/route-ids.ts";

const MAX_LAYOUTS = 16;
/** As 0.1.0 registered its webhooks. Their paths name no policies, so they get the whole phase. */
const UNNAMED = /^\/(mutate|validate)(?=\/(default|h[0-9a-f]{10})(-\d{1,3})?$)/;

export interface Destination {
  /** `undefined` for a layout that is newer than this replica's plan. */
  readonly route: number | undefined;
  readonly secret?: string;
  /** The replica must hold this generation of a policy object, or a later one, before it answers. */
  readonly stamp?: string;
}

export interface RouteTable extends Pick<NumberedRoutes, "names"> {
  readonly layout: Layout;
  readonly find: (path: string) => Destination | undefined;
}

const namesOf = (policies: readonly Policy[]) => policies.map(({ name }) => name);

export class Routing {
  /** The layouts that came before this replica's own. What they have and it lacks, its config has dropped. */
  readonly #earlier = new LRUCache<string, Layout>({ max: MAX_LAYOUTS });
  /** The same, but known only by their digests. */
  readonly #tolerated = new Set<string>();
  readonly #ids = new RouteIds();
  readonly #objects = new ObjectRoutes();
  /** The settings for policy objects under which this process has sorted them into webhooks. */
  readonly #ownSettings = new LRUCache<string, true>({ max: MAX_LAYOUTS });

  remember(layout: Layout): void {
    this.#earlier.set(layout.digest, layout);
  }

  tolerate(digests: Iterable<string>): void {
    for (const digest of digests) this.#tolerated.add(digest);
  }

  tableFor({ policies, objects }: Plan): RouteTable {
    const layout = layoutOf(policies, objects);
    const hooks = PHASES.flatMap((phase) => groupHooks(policies, phase));
    if (layout.objects) this.#ownSettings.set(layout.objects, true);
    const { ids, names } = this.#ids.assign(
      new Map([
        ...this.#own(layout, policies, hooks),
        ...this.#foreign(layout, policies),
        ...this.#objects.routesFor(hooks.filter((it) => it.objects)),
      ]),
    );
    const forObjects = ({ route, members, digest, phase }: RegisteredPath, kind: string) => {
      const own = this.#ownSettings.has(digest) && (ids.get(`${route}${members}`) ?? ids.get(route));
      const isHeld = layout.objects ?? [...this.#earlier.values()].some((it) => it.objects === digest);
      return own || (isHeld ? ids.get(`objects ${phase} ${kind}`) : undefined);
    };
    const forConfigured = ({ route, digest, phase }: RegisteredPath, kind: string) => {
      // A look-up also keeps a layout that is still registered from being forgotten.
      const isKnown = digest === layout.digest || this.#earlier.get(digest) !== undefined;
      const named = isKnown && ids.get(digest + route + kind);
      return named || (this.#tolerated.has(digest) ? ids.get(`all ${phase} ${kind}`) : undefined);
    };
    const find = (path: string): Destination | undefined => {
      const registered = path.startsWith("/mutate/") || path.startsWith("/validate/") ? parsePath(path) : undefined;
      if (!registered) {
        const route = ids.get(UNNAMED.exec(path)?.[0] ?? path);
        return route === undefined ? undefined : { route };
      }
      const { isTrial, secret, stamp } = registered;
      const route = (stamp ? forObjects : forConfigured)(registered, isTrial ? "trial" : "enforcing");
      // A trial has nothing to admit, and so nothing to wait for.
      const awaited = layout.objects && !isTrial ? stamp : undefined;
      return { route: route && route | (isTrial ? RouteBit.isTrial : 0), secret, stamp: awaited };
    };
    return { layout, names, find };
  }

  *#own({ digest }: Layout, policies: readonly Policy[], hooks: readonly HookGroup[]): Generator<[string, RouteName]> {
    const paths = new Set(hooks.map(({ path }) => path));
    for (const { path, phase } of planRoutes(policies)) if (!paths.has(path)) yield [path, { path, phase }];
    for (const { path, phase, isTrial, objects } of hooks)
      if (!objects) yield [digest + path + (isTrial ? "trial" : "enforcing"), { path, phase }];
  }

  *#foreign(own: Layout, policies: readonly Policy[]): Generator<[string, RouteName]> {
    const objects = policies.filter(({ isClusterObject }) => isClusterObject);
    const configured = policies.filter(({ isClusterObject }) => !isClusterObject);
    const both = function* (key: string, name: RouteName, some: readonly Policy[]): Generator<[string, RouteName]> {
      yield [`${key}enforcing`, { ...name, policies: namesOf(some) }];
      yield [`${key}trial`, { ...name, policies: namesOf(some), isTrial: true }];
    };
    for (const phase of PHASES) {
      yield* both(`all ${phase} `, { path: `/${phase}`, phase }, configured);
      yield* both(`objects ${phase} `, { path: `/${phase}`, phase }, objects);
    }
    for (const layout of this.#earlier.values()) {
      if (layout.digest === own.digest) continue;
      for (const [path, some] of standInsFor(layout, policies)) {
        const phase = path.startsWith("/mutate") ? "mutate" : "validate";
        yield* both(layout.digest + path, { path, phase }, some);
      }
    }
  }
}
