// What the chain needs from outside this folder.
import type { Plugin, Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { Policy } from "./policy.ts";
import type { PolicyResult } from "./result.ts";
import type { PluginScope, Timekeeper } from "./scope.ts";
import type { Verdict } from "./verdict.ts";
import type { Original } from "./baseline.ts";

/** Why a rule's `matchConditions` do not hold. */
export interface Unmet {
  readonly why: string;
  readonly isError: boolean;
}

/** A policy with its code, ready to judge on this thread. */
export interface Link extends Policy {
  readonly plugin: Plugin;
  readonly scope: PluginScope;
  /** A module's code is a user's, and so is checked for slips and may stall. */
  readonly origin: "built-in" | "module" | "cel";
  /** Present if a user has given its rules `matchConditions`. */
  readonly testConditions?: (rule: Rule, request: AdmissionRequest) => Unmet | undefined | Promise<Unmet | undefined>;
}

/** Whoever runs a review and watches over it. */
export interface Supervisor extends Timekeeper {
  /** The request as it came, if that is known more cheaply than by noting it. */
  readonly original?: Original;
  /** The policy is about to run. False fails it unrun, as too many reviews wait for it already. */
  enter(link: Link): boolean;
  /** Hears the one result of each policy whose rules match. */
  record(result: PolicyResult): void;
  /** May be called in its place, for a validator that was the last to enter and passed with nothing to say. */
  recordPass?(ms: number): void;
  /** Only policies on trial are left. This is the answer, should they not end in time. */
  fallBackOn(verdict: Verdict): void;
  /** False once the request has been answered, abandoned or given to another worker. */
  isWanted(): boolean;
}

/** What the offline commands ask of the chain beyond a verdict. */
export interface ChainOptions {
  /** Tells which mutator changed what, at the cost of a copy of the object for each. */
  readonly tracksChanges?: boolean;
  /** Every policy is heard. The verdict is still that of the first refusal. */
  readonly pastRefusals?: boolean;
  /** No API server is in front, so `matchConditions` are tested on a webhook's own path too. */
  readonly testsConditions?: boolean;
  /** Stands in for a policy's own link in this review, or leaves the policy out. */
  readonly substitute?: (link: Link) => Link | undefined;
}
