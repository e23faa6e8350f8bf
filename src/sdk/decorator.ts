import type { Context } from "./context.ts";
import type { Plugin, PluginFactory } from "./plugin.ts";
import type { AdmissionRequest, Phase } from "./request.ts";

export type Hook = (request: AdmissionRequest, context: Context) => void | Promise<void>;

/** Wraps a plugin, once, at start-up. */
export type Decorator = (plugin: Plugin, name: string) => Plugin;

/** The plugin with each hook that it has replaced by `wrap`'s. */
export function wrapHooks(plugin: Plugin, wrap: (hook: Hook, phase: Phase) => Hook): Plugin {
  // A spread misses the getters of a class.
  const { rules, reads, writes, authorizes, permissions, controller, changes } = plugin;
  return {
    rules,
    reads,
    writes,
    authorizes,
    permissions,
    controller,
    changes,
    narrowRules: plugin.narrowRules?.bind(plugin),
    mutate: plugin.mutate && wrap(plugin.mutate.bind(plugin), "mutate"),
    validate: plugin.validate && wrap(plugin.validate.bind(plugin), "validate"),
  };
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}

export interface BuiltIn {
  readonly name: string;
  /** A dynamic import, so that a worker loads only what is enabled. */
  readonly load: () => Promise<{ default: Plugin | PluginFactory }>;
  /** A profile leaves it out until the config names it. */
  readonly offByDefault?: boolean;
}

export interface Profile {
  /** In the order in which they run. */
  readonly plugins: readonly BuiltIn[];
  /** Applies to these plugins only when the config names the profile. */
  readonly decorate?: Decorator;
}
