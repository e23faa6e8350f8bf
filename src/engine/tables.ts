import { functionsById, indexFunctionsOf } from "../plan/indexes.ts";
import type { Plan } from "../plan/plan.ts";
import type { Plugin } from "../sdk/plugin.ts";

/** For a thread that has made every plugin of the plan itself. */
export const indexesOf = ({ policies }: Plan, plugins: ReadonlyMap<string, Plugin>) =>
  functionsById(policies.flatMap((policy) => indexFunctionsOf(policy, plugins.get(policy.key) as Plugin)));
