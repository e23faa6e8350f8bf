import type { Context, Denial } from "../sdk/context.ts";
import { LooseEnds } from "./loose-ends.ts";
import { ReviewContext } from "./review-context.ts";
import type { PluginScope } from "./scope.ts";

export const DENIES_LATE = "it called deny after its hook had ended: await all of its work";

/** Plugins that have denied a request after it was admitted. None of their passes can be trusted. */
const lateDeniers = new WeakSet<PluginScope>();

/** The context of a user's hook, which also notes what the hook leaves undone. */
export class ModuleContext extends ReviewContext {
  tookDeny = false;
  /** The hook has ended, and its result lets the request through. */
  hasAdmitted = false;
  #ends: LooseEnds | undefined;
  #cluster: Context["cluster"] | undefined;

  get ends(): LooseEnds {
    return (this.#ends ??= new LooseEnds());
  }

  get deniesLate(): boolean {
    return lateDeniers.has(this.scope);
  }

  override get deny() {
    this.tookDeny = true;
    return (message: string, denial?: Denial) => {
      if (!this.hasAdmitted) return this.addDenial(message, denial);
      lateDeniers.add(this.scope);
      this.report(`${DENIES_LATE}. Until its code changes, it fails`);
    };
  }

  override get cluster() {
    return (this.#cluster ??= this.ends.cluster(super.cluster));
  }

  override get access(): Context["access"] {
    return (user) => this.ends.access(super.access(user));
  }

  override get write() {
    return this.ends.writers(super.write);
  }

  override get waitFor(): Context["waitFor"] {
    return (probe, timeoutMs) => this.ends.track(super.waitFor(probe, timeoutMs));
  }

  override get cached(): Context["cached"] {
    return (key, seconds, load) => this.ends.track(super.cached(key, seconds, load));
  }

  override get discover(): Context["discover"] {
    return (group) => this.ends.track(super.discover(group));
  }
}
