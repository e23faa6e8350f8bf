// From a changed config to a plan in force, with what operators are told of it.
import { Counter, Gauge, type Registry } from "prom-client";
import { messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { equalJson } from "../kube/json.ts";
import { loadConfig, type LoadedConfig } from "../plan/config/load.ts";
import type { Config } from "../plan/config/schema.ts";
import type { Reloader } from "../plan/config/watch.ts";
import { changedNames } from "../plan/difference.ts";
import { readerFor } from "../plan/documents/read.ts";
import type { PlanSpec } from "../plan/spec.ts";
import type { Planner } from "./planner.ts";
import type { Plans } from "./plans.ts";

/** The keys of the front and the control plane, which no plan changes. */
function fixedKeys(config: Config): Record<string, unknown> {
  const { limits, logLevel, certificates, lease, registration, shutdown, tracing } = config;
  const { maxBodyMiB, maxQueuedMiB, maxConnections } = limits;
  const front = { maxBodyMiB, maxQueuedMiB, maxConnections };
  return { logLevel, certificates, lease, registration, shutdown, tracing, limits: front };
}

export interface ReloadsOptions {
  readonly first: Config;
  readonly ownNamespace: string | undefined;
  readonly planner: Planner;
  readonly plans: Plans;
  readonly registry: Registry;
  readonly log: Logger;
}

export class Reloads implements Reloader {
  readonly #count: Counter<"result">;
  readonly #isCurrent: Gauge;
  #build = new AbortController();
  #remakes = 0;
  /** What the log has said of the config as it stands. */
  #cause: string | undefined;

  constructor(private readonly options: ReloadsOptions) {
    const registers = [options.registry];
    this.#count = new Counter({
      name: "sluice_config_reloads_total",
      help: "Reloads of the config.",
      labelNames: ["result"],
      registers,
    });
    this.#isCurrent = new Gauge({
      name: "sluice_config_current",
      help: "0 while a changed config cannot be put into force.",
      registers,
    });
    for (const result of ["success", "failure"]) this.#count.inc({ result }, 0);
    this.#isCurrent.set(1);
  }

  load(file: string, isRetry: boolean): Promise<LoadedConfig | undefined> {
    if (!isRetry) this.#cause = undefined;
    if (this.#cause === undefined) this.options.log.info("reloading the config");
    const { ownNamespace: namespace, planner } = this.options;
    return loadConfig(file, readerFor(namespace, planner.cel.readPolicies), { namespace }).catch((error: unknown) =>
      this.#failed(error),
    );
  }

  async apply({ config, spec }: LoadedConfig, isSignalled: boolean): Promise<boolean> {
    const { first, planner, plans, log } = this.options;
    this.#build.abort();
    const { signal } = (this.#build = new AbortController());
    // A signal with nothing to see is about something that only a plugin's function reads.
    if (isSignalled && Object.values(changedNames(planner.latest, this.#remade(spec))).flat().length === 0)
      this.#remakes++;
    try {
      const plan = await planner.build(this.#remade(spec), config.limits.workerHeapMiB, signal);
      const old = plans.configured?.plan;
      if (!(await plans.apply({ plan, config }))) return true;
      log.info({ version: plans.inForce?.plan.version, ...changedNames(old, plan) }, "reloaded the config");
    } catch (error) {
      if (!signal.aborted) this.#failed(error);
      return signal.aborted;
    }
    this.#count.inc({ result: "success" });
    this.#isCurrent.set(1);
    const [was, now] = [fixedKeys(first), fixedKeys(config)];
    const keys = Object.keys(was).filter((key) => !equalJson(was[key], now[key]));
    if (keys.length > 0) log.warn({ keys }, "these keys have changes that take effect only after a restart");
    return true;
  }

  /** A new key has a user's plugin made again. */
  #remade(spec: PlanSpec): PlanSpec {
    if (this.#remakes === 0) return spec;
    const policies = spec.policies.map((it) =>
      "bundle" in it.source ? { ...it, key: `${it.key}.${this.#remakes}` } : it,
    );
    return { ...spec, policies };
  }

  #failed(error: unknown): undefined {
    const cause = messageOf(error);
    if (cause !== this.#cause)
      this.options.log.error({ cause }, "cannot reload the config, so the old one keeps running");
    this.#cause = cause;
    this.#count.inc({ result: "failure" });
    this.#isCurrent.set(0);
  }
}
