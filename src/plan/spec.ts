import type { Policy } from "../admission/policy.ts";
import type { Plugin, PluginFactory, Site } from "../sdk/plugin.ts";
import type { Bundle } from "./bundle.ts";
import type { PolicySettings } from "../policies/family.ts";
import type { ObjectSettings } from "./objects/settings.ts";

/** The documents of a CEL policy. */
export interface CelSource {
  /** Its prefix in `policies/catalogue.ts`. */
  readonly family: string;
  /** A list, as text, which costs next to nothing to send to a thread. */
  readonly json: string;
  readonly settings: PolicySettings;
  readonly digest: string;
  /** One for each document. An object of the cluster has no file. */
  readonly places: readonly { readonly file?: string; readonly place: string }[];
}

/** A CEL policy, a user's module, or the profile whose plugin this is, if any, or a test's own value, which no other thread can be sent. */
export type PolicySource =
  | CelSource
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
  /** The same for the life of the process. */
  readonly site?: Site;
  /** Changes when the name, the source or the config does, and so the plugin must be made again. */
  readonly key: string;
}

/** A policy as the config asks for it, before its code has declared anything. */
export type PolicySpec = PolicyCode & Omit<Policy, "variant" | "rules" | "phases" | "writes">;

export interface PlanSpec {
  /** In the order in which they run. */
  readonly policies: readonly PolicySpec[];
  /** Who answers `can` on a live cluster. */
  readonly authorization: "api-server" | "snapshot";
  /** Set where the cluster's own objects are policies too. They run after these. */
  readonly objects?: ObjectSettings;
  /** What the user must be told: each names a policy's document that has no effect. */
  readonly notices?: readonly string[];
}
