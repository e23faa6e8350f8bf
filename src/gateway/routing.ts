// From a URL path to the policies that answer it, also where another plan registered that path.
import { LRUCache } from "lru-cache";
import { groupHooks } from "../admission/hooks.ts";
import type { Policy } from "../admission/policy.ts";
import { planRoutes } from "../admission/routes.ts";
import type { Plan } from "../plan/plan.ts";
import { layoutOf, standInsFor, type Layout } from "../registration/layout.ts";
import { parsePath } from "../registration/paths.ts";
import { PHASES } from "../sdk/request.ts";
import { RouteBit, RouteIds, type NumberedRoutes, type RouteName } from "./pool/route-ids.ts";

const MAX_LAYOUTS = 16;
/** As 0.1.0 registered its webhooks. Their paths name no policies, so they get the whole phase. */
const UNNAMED = /^\/(mutate|validate)(?=\/(default|h[0-9a-f]{10})(-\d{1,3})?$)/;

export interface Destination {
  /** `undefined` for a layout that is newer than this replica's plan. */
  readonly route: number | undefined;
  readonly secret?: string;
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

  remember(layout: Layout): void {
    this.#earlier.set(layout.digest, layout);
  }

  tolerate(digests: Iterable<string>): void {
    for (const digest of digests) this.#tolerated.add(digest);
  }

  tableFor({ policies }: Plan): RouteTable {
    const layout = layoutOf(policies);
    const { ids, names } = this.#ids.assign(
      new Map([...this.#own(layout, policies), ...this.#foreign(layout, policies)]),
    );
    const find = (path: string): Destination | undefined => {
      const registered = path.startsWith("/mutate/") || path.startsWith("/validate/") ? parsePath(path) : undefined;
      if (!registered) {
        const route = ids.get(UNNAMED.exec(path)?.[0] ?? path);
        return route === undefined ? undefined : { route };
      }
      const { digest, phase, isTrial, secret } = registered;
      const kind = isTrial ? "trial" : "enforcing";
      // A look-up also keeps a layout that is still registered from being forgotten.
      const isKnown = digest === layout.digest || this.#earlier.get(digest) !== undefined;
      const named = isKnown && (ids.get(digest + registered.route + kind) ?? ids.get(`objects ${phase} ${kind}`));
      const route = named || (this.#tolerated.has(digest) ? ids.get(`all ${phase} ${kind}`) : undefined);
      return { route: route && route | (isTrial ? RouteBit.isTrial : 0), secret };
    };
    return { layout, names, find };
  }

  *#own({ digest }: Layout, policies: readonly Policy[]): Generator<[string, RouteName]> {
    const hooks = PHASES.flatMap((phase) => groupHooks(policies, phase));
    const paths = new Set(hooks.map(({ path }) => path));
    for (const { path, phase } of planRoutes(policies)) if (!paths.has(path)) yield [path, { path, phase }];
    for (const { path, phase, isTrial } of hooks)
      yield [digest + path + (isTrial ? "trial" : "enforcing"), { path, phase }];
  }

  *#foreign(own: Layout, policies: readonly Policy[]): Generator<[string, RouteName]> {
    const objects = policies.filter(({ isClusterObject }) => isClusterObject);
    const both = function* (key: string, name: RouteName, some: readonly Policy[]): Generator<[string, RouteName]> {
      yield [`${key}enforcing`, { ...name, policies: namesOf(some) }];
      yield [`${key}trial`, { ...name, policies: namesOf(some), isTrial: true }];
    };
    for (const phase of PHASES) {
      yield* both(`all ${phase} `, { path: `/${phase}`, phase }, policies);
      yield* both(`objects ${phase} `, { path: `/${phase}`, phase }, objects);
    }
    for (const layout of this.#earlier.values()) {
      if (layout.digest === own.digest) continue;
      for (const [path, some] of standInsFor(layout, policies)) {
        const phase = path.startsWith("/mutate") ? "mutate" : "validate";
        yield* both(layout.digest + path, { path, phase }, [...some, ...objects]);
      }
    }
  }
}
