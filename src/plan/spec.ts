import type { Policy } from "../admission/policy.ts";
import type { Plugin, PluginFactory } from "../sdk/plugin.ts";
import type { Bundle } from "./bundle.ts";

/** A user's module, or the profile whose plugin this is, if any, or a test's own value, which no other thread can be sent. */
export type PolicySource =
  | { readonly bundle: Bundle }
  | { readonly builtIn: string; readonly profile: string | undefined; readonly decorated: boolean }
  | { readonly value: Plugin | PluginFactory };

/** All that a thread needs to make a policy's plugin. */
export interface PolicyCode {
  readonly name: string;
  /** Where the config sets it up, for messages. */
  readonly place: string;
  readonly source: PolicySource;
  readonly config: unknown;
  /** Changes when the name, the source or the config does, and so the plugin must be made again. */
  readonly key: string;
}

/** A policy as the config asks for it, before its code has declared anything. */
export type PolicySpec = PolicyCode & Pick<Policy, "mode" | "modes" | "workloads" | "exemptions" | "webhook">;

export interface PlanSpec {
  /** In the order in which they run. */
  readonly policies: readonly PolicySpec[];
  /** Who answers `can` on a live cluster. */
  readonly authorization: "api-server" | "snapshot";
}
