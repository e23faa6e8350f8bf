import { nowMs } from "../base/clock.ts";
import { setOwn } from "../kube/json.ts";
import type { Access, Context, Denial } from "../sdk/context.ts";
import type { AdmissionRequest } from "../sdk/request.ts";
import type { PluginScope, Timekeeper } from "./scope.ts";
import type { AuditedFailure } from "./audited-failures.ts";

/**
 * The context of one hook's call. Its functions are getters, so that a hook can destructure them and pays only for those
 * that it uses.
 */
export class ReviewContext implements Context {
  denials: string[] | undefined;
  code = 403;
  /** Violations that refuse nothing. */
  flagged: string[] | undefined;
  auditedFailures: AuditedFailure[] | undefined;
  /** What `once` has built. The calls of a review's validators have one between them. */
  shared: { built?: Map<unknown, unknown> } | undefined;
  warnings: string[] | undefined;
  auditAnnotations: Record<string, string> | undefined;
  /** Why the plugin left the request unjudged. */
  skipped: string | undefined;
  protected scope: PluginScope;
  readonly #request: AdmissionRequest;
  readonly #supervisor: Timekeeper;
  readonly #writes: boolean;
  #requester: Access | undefined;
  #signal: AbortSignal | undefined;

  constructor(scope: PluginScope, request: AdmissionRequest, supervisor: Timekeeper, writes: boolean) {
    this.scope = scope;
    this.#request = request;
    this.#supervisor = supervisor;
    this.#writes = writes && !request.dryRun;
  }

  /** Its hook has said nothing. */
  get isBlank(): boolean {
    const said = this.denials ?? this.flagged ?? this.auditedFailures ?? this.warnings ?? this.auditAnnotations;
    return said === undefined && this.skipped === undefined;
  }

  /** For a blank one, whose hook has ended and kept nothing of it. */
  passTo(scope: PluginScope): this {
    this.scope = scope;
    this.#requester = undefined;
    return this;
  }

  get cluster(): Context["cluster"] {
    return this.scope.cluster;
  }

  get deny(): Context["deny"] {
    return (message, denial) => this.addDenial(message, denial);
  }

  addDenial(message: string, { code = 403, field }: Denial = {}): void {
    if (!this.denials) this.code = code;
    (this.denials ??= []).push(field ? `${field}: ${message}` : message);
  }

  get flag() {
    return (message: string) => {
      (this.flagged ??= []).push(String(message));
    };
  }

  get auditFailure() {
    return (message: string, about: object) => {
      (this.auditedFailures ??= []).push({ message, about });
    };
  }

  get once(): Context["once"] {
    return <T>(build: (request: AdmissionRequest) => T) => {
      const built = ((this.shared ??= {}).built ??= new Map<unknown, unknown>());
      const known = built.get(build);
      if (known === undefined && !built.has(build)) built.set(build, build(this.#request));
      return (known ?? built.get(build)) as T;
    };
  }

  get warn() {
    return (message: string) => {
      (this.warnings ??= []).push(String(message));
    };
  }

  get audit() {
    return (key: string, value: string) => setOwn((this.auditAnnotations ??= {}), key, String(value));
  }

  get skip() {
    return (reason: string) => {
      this.skipped = String(reason);
    };
  }

  get access(): Context["access"] {
    return (user = this.#request.userInfo) =>
      user === this.#request.userInfo ? (this.#requester ??= this.scope.access(user)) : this.scope.access(user);
  }

  get can(): Context["can"] {
    return (action) => this.access().can(action);
  }

  get write() {
    return this.scope.writers(() => {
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
    return (probe, timeoutMs?: number) => this.scope.waitFor(probe, Math.min(timeoutMs ?? Infinity, this.remainingMs));
  }

  get derive() {
    return this.scope.derive;
  }

  get cached() {
    return this.scope.cached;
  }

  get discover() {
    return this.scope.discover;
  }

  get report() {
    return this.scope.report;
  }
}
