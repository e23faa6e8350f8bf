import { nowMs } from "../base/clock.ts";
import { setOwn } from "../kube/json.ts";
import type { Access, Context, Denial } from "../sdk/context.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { PluginScope, Supervisor } from "./scope.ts";

/** What the plugins of one review have said so far, besides a refusal. */
export interface Remarks {
  warnings: string[] | undefined;
  auditAnnotations: Record<string, string> | undefined;
}

/** The API server drops a warning that holds one of these. */
const CONTROL_CHARACTERS = /\p{Cc}+/gu;

/**
 * The context of one hook's call. Its functions are getters, so that a hook can destructure them and pays only for those
 * that it uses.
 */
export class ReviewContext implements Context {
  readonly cluster: Context["cluster"];
  denials: string[] | undefined;
  code = 403;
  hasEnded = false;
  /** Set by a decorator that kept the plugin from deciding. */
  overruled: "warned" | "audited" | "exempted" | undefined;
  readonly #scope: PluginScope;
  readonly #request: AdmissionRequest;
  readonly #supervisor: Supervisor;
  readonly #remarks: Remarks;
  readonly #writes: boolean;
  #requester: Access | undefined;
  #signal: AbortSignal | undefined;

  constructor(scope: PluginScope, request: AdmissionRequest, supervisor: Supervisor, remarks: Remarks, writes = true) {
    this.cluster = scope.cluster;
    this.#scope = scope;
    this.#request = request;
    this.#supervisor = supervisor;
    this.#remarks = remarks;
    this.#writes = writes && !request.dryRun;
  }

  /** A context whose denials are its own and whose writes are skipped. */
  trial(): ReviewContext {
    return new ReviewContext(this.#scope, this.#request, this.#supervisor, this.#remarks, false);
  }

  get deny() {
    return (message: string, { code = 403, field }: Denial = {}) => {
      if (this.hasEnded)
        this.report("deny was called after the hook had ended, and refused nothing: await all of its work");
      if (!this.denials) this.code = code;
      (this.denials ??= []).push(field ? `${field}: ${message}` : message);
    };
  }

  get warn() {
    return (message: string) => {
      (this.#remarks.warnings ??= []).push(String(message).replace(CONTROL_CHARACTERS, " "));
    };
  }

  get audit() {
    return (key: string, value: string) => setOwn((this.#remarks.auditAnnotations ??= {}), key, String(value));
  }

  get access(): Context["access"] {
    return (user = this.#request.userInfo) =>
      user === this.#request.userInfo ? (this.#requester ??= this.#scope.access(user)) : this.#scope.access(user);
  }

  get can(): Context["can"] {
    return (action) => this.access().can(action);
  }

  get write() {
    return this.#scope.writers(() => {
      if (this.#writes && !this.#supervisor.claimWrite()) throw new Error("the review has ended, so it may not write");
      return this.#writes;
    });
  }

  get remainingMs() {
    return Math.max(0, this.#supervisor.deadlineMs - nowMs());
  }

  get signal() {
    return (this.#signal ??= AbortSignal.timeout(Math.ceil(this.remainingMs)));
  }

  get waitFor(): Context["waitFor"] {
    return (probe, timeoutMs?: number) => this.#scope.waitFor(probe, Math.min(timeoutMs ?? Infinity, this.remainingMs));
  }

  get derive() {
    return this.#scope.derive;
  }

  get discover() {
    return this.#scope.discover;
  }

  get report() {
    return this.#scope.report;
  }
}
