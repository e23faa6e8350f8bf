// The one assembly of a plan, a snapshot and services into something that judges. Workers and offline commands share it.
import type { Lookups } from "../admission/labelled.ts";
import { MODES, type Mode } from "../admission/policy.ts";
import { planRoutes, type Route } from "../admission/routes.ts";
import type { PluginScope } from "../admission/scope.ts";
import type { Link } from "../admission/supervisor.ts";
import { equalJson } from "../kube/json.ts";
import { instantiate, isBuiltIn, isCel } from "../plan/code.ts";
import { compileConditionsOf } from "../plan/conditions.ts";
import { declare } from "../plan/declaration.ts";
import { namespaceLabels, needsOf, type Plan, type PlannedPolicy } from "../plan/plan.ts";
import type { Plugin } from "../sdk/plugin.ts";
import { createAccess } from "../services/access.ts";
import type { ClusterCalls } from "../services/cluster-calls.ts";
import { allowedByLists } from "../services/listed-access.ts";
import { createViews } from "../services/views.ts";
import { scopeOf, type Surroundings } from "./scopes.ts";

export type PlannedLink = Link & PlannedPolicy;

export interface Engine extends Lookups {
  readonly plan: Plan;
  readonly links: readonly PlannedLink[];
  readonly routes: ReadonlyMap<string, Route<PlannedLink>>;
  readonly access: PluginScope["access"];
}

export interface Parts extends Surroundings {
  /** There is an API server to answer access checks. */
  readonly isLive: boolean;
  /** Its plugins are kept, with all that they have derived, where their policies' keys are unchanged. */
  readonly previous?: Engine;
  /** Plugins that this thread has already made, by key. */
  readonly plugins?: ReadonlyMap<string, Plugin>;
}

async function makeAsPlanned(policy: PlannedPolicy): Promise<Plugin> {
  const plugin = await instantiate(policy);
  if (equalJson(declare(policy, plugin), policy.declaration)) return plugin;
  throw new Error(`the plugin ${policy.name} declares other rules or reads than when the config was loaded`);
}

/** No object of the cluster may keep a plan from coming into force, so one that cannot be made fails its own reviews. */
function failing(policy: PlannedPolicy, error: unknown): Plugin {
  const fail = () => Promise.reject(error as Error);
  if (!policy.isClusterObject) throw error;
  return { rules: policy.rules, mutate: fail, validate: fail };
}

/** Made from this, all links have one shape. V8 would keep a spread of so many fields as a table, which is slow to read. */
// prettier-ignore
const blankLink = (_?: undefined): object => ({
  plugin: _, scope: _, origin: _, name: _, mode: _, variant: _, exemptions: _, tenant: _, testConditions: _,
  place: _, source: _, config: _, site: _, key: _, modes: _, workloads: _, webhook: _, seesOwnNamespace: _, isClusterObject: _,
  edition: _, birth: _, rules: _, phases: _, reads: _, writes: _, permissions: _, authorizes: _, hasController: _,
  narrows: _, acts: _, declaration: _, needs: _,
}) satisfies Record<keyof PlannedLink, undefined>;

/** A link that stays the same value keeps all that routing has worked out for it. */
const plannedAs = new WeakMap<PlannedLink, PlannedPolicy>();

export async function assemble(plan: Plan, { previous, plugins, isLive, ...surroundings }: Parts): Promise<Engine> {
  const { reader, calls } = surroundings;
  await reader.attach(needsOf(plan));
  const alike = previous?.plan.authorization === plan.authorization ? previous : undefined;
  const access = alike?.access ?? createAccess(reader, calls, isLive && plan.authorization === "api-server");
  const can: ClusterCalls["reviewAccess"] = (...asked) =>
    isLive ? calls.reviewAccess(...asked) : allowedByLists(calls, ...asked);
  const kept = new Map(previous?.links.map((link) => [link.key, link]));
  const links: PlannedLink[] = [];
  for (const policy of plan.policies) {
    const old = kept.get(policy.key);
    if (alike && old && plannedAs.get(old) === policy) {
      links.push(old);
      continue;
    }
    const made = old?.plugin ?? plugins?.get(policy.key);
    const plugin = made ?? (await makeAsPlanned(policy).catch((error: unknown) => failing(policy, error)));
    const scope = (alike && old?.scope) ?? scopeOf(policy, plugin, surroundings, access);
    const conditions = await compileConditionsOf(policy);
    const testConditions: Link["testConditions"] =
      conditions && ((rule, request) => conditions.get(rule.matchConditions)?.(request, can));
    const origin = isBuiltIn(policy) ? "built-in" : isCel(policy) ? "cel" : "module";
    // A string from another thread is compared by its letters.
    const mode = MODES.find((it) => it === policy.mode) as Mode;
    const link: PlannedLink = Object.assign(blankLink(), policy, {
      plugin,
      scope,
      testConditions,
      origin,
      mode,
    } as const);
    plannedAs.set(link, policy);
    links.push(link);
  }
  const { namespaces } = createViews({ namespaces: namespaceLabels }, reader, calls);
  return {
    plan,
    links,
    routes: new Map(planRoutes(links).map((route) => [route.path, route])),
    namespace: (name) => namespaces.get(name),
    isLive,
    fetch: (kind, name, namespace) => calls.get(kind, name, namespace),
    access,
  };
}
