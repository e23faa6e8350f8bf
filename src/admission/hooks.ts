import type { HookSettings, Rule } from "./plugin.ts";
import type { Phase } from "./request.ts";

/** One webhook of a configuration: the rules of one phase that the API server calls in the same way. */
export interface HookPlan {
  readonly phase: Phase;
  /** Stable for equal settings, and a DNS label. */
  readonly id: string;
  /** The URL path that runs these rules. */
  readonly path: string;
  readonly settings: HookSettings;
  readonly rules: readonly Pick<Rule, "apiGroups" | "apiVersions" | "resources" | "operations" | "scope">[];
  /** Some plugin behind it writes to the cluster. */
  readonly writes: boolean;
}
