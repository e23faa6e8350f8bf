// One call of a policy's hook, from the request that it is handed to its result.
import { nowMs } from "../base/clock.ts";
import { cloneJson, isObject, type JsonObject } from "../kube/json.ts";
import type { KubeObject } from "../kube/objects.ts";
import { isThenable } from "../sdk/decorator.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { Baseline, type Original } from "./baseline.ts";
import type { Guard } from "./immutable.ts";
import { promiseCount } from "./loose-ends.ts";
import { DENIES_LATE, ModuleContext } from "./module-context.ts";
import { diff } from "./patch.ts";
import { hookResult, type PolicyResult } from "./result.ts";
import { ReviewContext } from "./review-context.ts";
import type { Timekeeper } from "./scope.ts";
import { editError, returnedError } from "./slips.ts";
import type { Link } from "./supervisor.ts";

type Thrown = { error: unknown } | undefined;

/** What the calls of one review share. */
export interface Occasion {
  readonly phase: Phase;
  readonly request: AdmissionRequest;
  readonly supervisor: Timekeeper;
  readonly guard: Guard | undefined;
  /** Each mutator's changes are told apart, and taken back if it refuses or fails. */
  readonly tracksChanges: boolean;
  /** Others run after a validator that fails, so it must not be able to spoil the request for them. */
  readonly goesOn: boolean;
  /** The request as it was before a user's validator first had it. */
  unedited: Original | undefined;
  /** What its validators have built with `once`. */
  built?: Map<unknown, unknown>;
  /** When the last call ended, if nothing worth timing has happened since. */
  endedMs?: number | undefined;
}

export class Call {
  /** A copy, where the hook's edits must not count. */
  readonly #request: AdmissionRequest;
  readonly #context: ReviewContext;
  /** The object before a mutator, where its changes are told apart. */
  readonly #before: KubeObject | null = null;
  readonly #isEditing: boolean;
  #unedited: Original | undefined;
  readonly #startedMs: number;

  constructor(
    private readonly link: Link,
    private readonly occasion: Occasion,
  ) {
    const { phase, request, supervisor } = occasion;
    const [enforces, isModule] = [link.mode === "enforce", link.origin === "module"];
    const needsCopy = phase === "mutate" ? !enforces : isModule && (!enforces || occasion.goesOn);
    this.#request = needsCopy ? cloneJson(request) : request;
    this.#isEditing = phase === "mutate" && request.object !== null && request.object !== undefined;
    if (this.#isEditing && !enforces) this.#before = request.object;
    else if (this.#isEditing && occasion.tracksChanges) this.#before = cloneJson(request.object);
    if (phase === "validate" && isModule) {
      const original =
        (needsCopy ? undefined : occasion.unedited) ?? new Baseline(this.#request as unknown as JsonObject);
      this.#unedited = needsCopy ? original : (occasion.unedited = original);
    }
    const context = (this.#context = isModule
      ? new ModuleContext(link.scope, this.#request, supervisor, enforces)
      : new ReviewContext(link.scope, this.#request, supervisor, enforces));
    if (phase === "validate" && !needsCopy) context.shared = occasion;
    this.#startedMs = (context.shared && !isModule ? occasion.endedMs : undefined) ?? nowMs();
    occasion.endedMs = undefined;
  }

  /** Never throws or rejects. */
  run(): PolicyResult | Promise<PolicyResult> {
    const context = this.#context;
    const isModule = this.link.origin === "module";
    const promises = isModule ? promiseCount() : 0;
    let returned: unknown;
    try {
      const { plugin } = this.link;
      returned =
        this.occasion.phase === "mutate"
          ? plugin.mutate?.(this.#request, context)
          : plugin.validate?.(this.#request, context);
    } catch (error) {
      return this.#end({ error });
    }
    const isAsync = (returned !== undefined && isThenable(returned)) || (isModule && promiseCount() !== promises);
    return isAsync ? this.#finish(returned) : this.#end(this.#slipIn(returned));
  }

  async #finish(pending: unknown): Promise<PolicyResult> {
    const context = this.#context;
    try {
      const returned = await pending;
      if (context instanceof ModuleContext && !context.denials) await context.ends.settled();
      return this.#end(this.#slipIn(returned));
    } catch (error) {
      return this.#end({ error });
    }
  }

  #slipIn(returned: unknown): Thrown {
    const [context, request] = [this.#context, this.#request];
    if (context.denials) return undefined;
    if (this.#isEditing && !isObject(request.object))
      return { error: new Error("it replaced request.object with no object") };
    if (!(context instanceof ModuleContext)) return undefined;
    const error =
      (returned === undefined ? undefined : returnedError(returned, this.occasion.phase, request, context.tookDeny)) ??
      (this.#unedited && editError(this.#unedited, request)) ??
      (context.deniesLate ? new Error(DENIES_LATE) : undefined);
    return error && { error };
  }

  #end(thrown: Thrown): PolicyResult {
    const [context, request, before] = [this.#context, this.#request, this.#before];
    const result = hookResult(this.link, this.occasion.phase, context, thrown);
    result.ms = (this.occasion.endedMs = nowMs()) - this.#startedMs;
    if (result.code !== undefined) {
      // Those that follow must not see half of its work.
      if (before) request.object = before;
      return result;
    }
    if (context instanceof ModuleContext) context.hasAdmitted = true;
    if (this.#isEditing) this.occasion.guard?.(request.object as KubeObject);
    if (before) result.changes = cloneJson(diff(before, request.object as KubeObject));
    if (result.changes.length > 0) result.outcome = this.link.mode === "enforce" ? "changed" : "would-change";
    return result;
  }
}
