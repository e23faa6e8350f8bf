import type { Exemption } from "../admission/exemptions.ts";
import type { Mode } from "../admission/mode.ts";
import type { HookSettings, Plugin, PluginFactory } from "../sdk/plugin.ts";
import type { Bundle } from "./bundle.ts";

export interface PluginSpec {
  readonly name: string;
  /** Where the config sets it up, for messages. */
  readonly place: string;
  /** A user's module, or the profile whose plugin this is, if any, or a test's own value, which no other thread can be sent. */
  readonly source:
    | { readonly bundle: Bundle }
    | { readonly profile: string | undefined; readonly decorated: boolean }
    | { readonly value: Plugin | PluginFactory };
  readonly config: unknown;
  readonly mode: Mode;
  readonly exemptions: readonly Exemption[];
  readonly webhook: HookSettings;
}

/** All that a thread needs to build the chain. It survives a structured clone. */
export interface ChainSpec {
  /** In the order in which they run. */
  readonly plugins: readonly PluginSpec[];
  /** Who answers `can` on a live cluster. */
  readonly authorization: "api-server" | "snapshot";
}
