// Planning on the caller's own thread, for commands that end. `serve` keeps users' code off its front.
import type { Plugin } from "../sdk/plugin.ts";
import { checkPlugin } from "../sdk/schemas.ts";
import { instantiate } from "./code.ts";
import { declare } from "./declaration.ts";
import { buildPlan, type Plan } from "./plan.ts";
import type { PlanSpec } from "./spec.ts";

/** `plugins` has those that were made on the way, by their policies' keys. */
export async function planLocally(spec: PlanSpec): Promise<{ plan: Plan; plugins: ReadonlyMap<string, Plugin> }> {
  const plugins = new Map<string, Plugin>();
  const plan = await buildPlan(spec, async (code) => {
    const plugin = await instantiate(code, checkPlugin);
    plugins.set(code.key, plugin);
    return declare(code, plugin);
  });
  return { plan, plugins };
}
