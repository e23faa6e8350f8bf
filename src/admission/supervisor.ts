// What the chain needs from outside this folder.
import type { Plugin } from "../sdk/plugin.ts";
import type { Policy } from "./policy.ts";
import type { PolicyResult } from "./result.ts";
import type { PluginScope, Timekeeper } from "./scope.ts";

/** A policy with its code, ready to judge on this thread. */
export interface Link extends Policy {
  readonly plugin: Plugin;
  readonly scope: PluginScope;
  /** Built-in mutators add only fresh values to an object. */
  readonly isBuiltIn: boolean;
}

/** Whoever runs a review and watches over it. */
export interface Supervisor extends Timekeeper {
  /** The policy is about to run. False fails it unrun, as too many reviews wait for it already. */
  enter(link: Link): boolean;
  /** Hears the one result of each policy whose rules match. */
  record(result: PolicyResult): void;
  /** False once the request has been answered, abandoned or given to another worker. */
  isWanted(): boolean;
}

/** What the offline commands ask of the chain beyond a verdict. */
export interface ChainOptions {
  /** Tells which mutator changed what, at the cost of a copy of the object for each. */
  readonly tracksChanges?: boolean;
  /** Every policy is heard. The verdict is still that of the first refusal. */
  readonly pastRefusals?: boolean;
  /** Stands in for a policy's own link in this review, or leaves the policy out. */
  readonly substitute?: (link: Link) => Link | undefined;
}
