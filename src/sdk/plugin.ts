import type { KindRef } from "../kube/objects.ts";
import type { LabelSelector } from "../kube/selectors.ts";
import type { Context } from "./context.ts";
import type { Controller } from "./controller.ts";
import type { Cluster, Reads, Writes } from "./reads.ts";
import type { AdmissionRequest, Operation, Phase } from "./request.ts";
import type { NewObject, OldObject } from "./resources.ts";

/** How the API server calls a rule. Rules with equal settings share a webhook. */
export interface HookSettings {
  /** `Fail` by default. It covers only a Sluice that does not answer: a refusal stands under either policy. */
  readonly failurePolicy?: "Fail" | "Ignore";
  /** 1 to 30, and 10 by default. */
  readonly timeoutSeconds?: number;
  readonly namespaceSelector?: LabelSelector;
  readonly objectSelector?: LabelSelector;
  /** CEL. The hook is called only if all of them hold. */
  readonly matchConditions?: readonly { readonly name: string; readonly expression: string }[];
  /** `Equivalent` by default. */
  readonly matchPolicy?: "Equivalent" | "Exact";
  /** `IfNeeded` by default, so that a mutator sees what later webhooks add. */
  readonly reinvocationPolicy?: "IfNeeded" | "Never";
}

/** As in a webhook configuration: `*` is any resource, `pods/*` is pods and their subresources. */
export interface Rule extends HookSettings {
  readonly apiGroups: readonly string[];
  readonly apiVersions: readonly string[];
  readonly resources: readonly string[];
  readonly operations: readonly (Operation | "*")[];
  readonly scope?: "Cluster" | "Namespaced" | "*";
  /** By default the rule holds for each hook that the plugin has. */
  readonly phase?: Phase;
  /** A further URL path, which runs only the rules that name it. It belongs to one phase. */
  readonly path?: string;
  /** @internal Where no API server converts the request, as offline, the rule also matches the resource's other versions. */
  readonly takesUnconverted?: boolean;
  /** @internal It may stand behind a webhook that takes more requests than it does. Sluice then tests its selectors. */
  readonly sharesWebhook?: boolean;
}

/** The request, with the type of object that the rules name. */
export type RequestFor<Named extends Rule> = AdmissionRequest<NewObject<Named>, OldObject<Named>>;

export interface Plugin<R extends Reads = Reads, W extends Writes = Writes, Named extends Rule = Rule> {
  readonly rules: readonly Named[];
  readonly reads?: R;
  readonly writes?: W;
  /** Set it to use `context.can` and `context.access`. */
  readonly authorizes?: boolean;
  /** RBAC rules that the plugin's writes need beyond their own verbs, such as `escalate` and `bind`. */
  readonly permissions?: readonly Permission[];
  /** Dotted paths, through lists, that hold all that a built-in `mutate` edits. Of a user's, every edit is found. */
  readonly changes?: readonly string[];
  /** Edits `request.object`; Sluice derives the patch. */
  mutate?(request: NoInfer<RequestFor<Named>>, context: Context<R, W>): void | Promise<void>;
  /** Must leave the request as it is. */
  validate?(request: NoInfer<RequestFor<Named>>, context: Context<R, W>): void | Promise<void>;
  /** The part of `rules` to register, given what the cluster holds now. */
  narrowRules?(cluster: Cluster<R>): readonly Rule[];
  readonly controller?: Controller<R, W>;
  /** @internal */
  readonly acts?: Acts;
}

/** @internal What a CEL policy does in the background, to stored objects. */
export interface Acts {
  readonly triggers: readonly Rule[];
  /** The kinds that it generates, as far as its text shows them. */
  readonly makes?: readonly KindRef[];
  readonly removes?: boolean;
  /** The stored objects that it mutates. */
  readonly changes?: readonly Rule[];
}

export interface Permission {
  readonly apiGroups: readonly string[];
  readonly resources: readonly string[];
  readonly verbs: readonly string[];
  readonly resourceNames?: readonly string[];
}

/** Where Sluice is installed. */
export interface Site {
  /** Sluice's own, if a flag names it. Tenants cannot write there. */
  readonly namespace?: string;
}

/** A module's default export is a plugin or one of these. Throwing here stops the start. */
export type PluginFactory = (config: unknown, site: Site) => Plugin | Promise<Plugin>;

/** Adds types, and nothing else. */
export function definePlugin<
  const R extends Reads = Reads,
  const W extends Writes = Writes,
  const Named extends Rule = Rule,
>(plugin: Plugin<R, W, Named>): Plugin {
  return plugin as unknown as Plugin;
}
