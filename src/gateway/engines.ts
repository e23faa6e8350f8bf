import { setTimeout as sleep } from "node:timers/promises";
import { Counter, Gauge, type Registry } from "prom-client";
import { nowMs } from "../base/clock.ts";
import { loadConfig, type LoadedConfig } from "../plan/config/load.ts";
import type { Config } from "../plan/config/schema.ts";
import { Engine, type EngineOptions } from "./engine.ts";
import { messageOf } from "../base/errors.ts";
import { equalJson } from "../kube/json.ts";
import { releaseSharedMemorySoon } from "./collector.ts";

const READY_TIMEOUT_MS = 120_000;
/** The longest deadline that a review can have. */
const DRAIN_MS = 60_000;

/** The keys of the front and the control plane, which outlive an engine. */
function fixedKeys({
  limits,
  logLevel,
  certificates,
  lease,
  shutdown,
  tracing,
  ...rest
}: Config): Record<string, unknown> {
  const { maxBodyMiB, maxQueuedMiB, maxConnections } = limits;
  const registration = (rest as Record<string, unknown>).registration;
  return {
    logLevel,
    certificates,
    lease,
    registration,
    shutdown,
    tracing,
    limits: { maxBodyMiB, maxQueuedMiB, maxConnections },
  };
}

/** Starts the engine of the config, and that of each new config beside the running one until it is ready to take over. */
export class Engines {
  current: Engine | undefined;
  readonly #options: Omit<EngineOptions, keyof LoadedConfig>;
  readonly #first: LoadedConfig;
  readonly #reloads: Counter<"result">;
  readonly #isCurrent: Gauge;

  constructor(options: Omit<EngineOptions, keyof LoadedConfig>, first: LoadedConfig, registry: Registry) {
    const registers = [registry];
    this.#options = options;
    this.#first = first;
    this.#reloads = new Counter({
      name: "sluice_config_reloads_total",
      help: "Reloads of the config.",
      labelNames: ["result"],
      registers,
    });
    this.#isCurrent = new Gauge({
      name: "sluice_config_current",
      help: "0 while a changed config cannot be loaded.",
      registers,
    });
    for (const result of ["success", "failure"]) this.#reloads.inc({ result }, 0);
    this.#isCurrent.set(1);
  }

  async start(): Promise<Engine> {
    return (this.current = await Engine.start({ ...this.#options, ...this.#first }));
  }

  /** `takeOver` must send new reviews to the engine at once. Resolves to `undefined` if the old config still runs. */
  async reload(file: string, takeOver: (engine: Engine) => Promise<void>): Promise<LoadedConfig | undefined> {
    const { log } = this.#options;
    let loaded: LoadedConfig;
    let next: Engine;
    try {
      loaded = await loadConfig(file);
      next = await this.#startReady(loaded);
    } catch (error) {
      log.error({ cause: messageOf(error) }, "cannot reload the config, so the old one keeps running");
      this.#count("failure");
      return undefined;
    }
    const old = this.current;
    this.current = next;
    await takeOver(next);
    void old?.close(DRAIN_MS).then(releaseSharedMemorySoon);
    this.#count("success");
    log.info({ plugins: next.outline.plugins.map(({ name }) => name) }, "reloaded the config");
    const [was, now] = [fixedKeys(this.#first.config), fixedKeys(loaded.config)];
    const keys = Object.keys(was).filter((key) => !equalJson(was[key], now[key]));
    if (keys.length > 0) log.warn({ keys }, "these keys have changes that take effect only after a restart");
    return loaded;
  }

  async #startReady(loaded: LoadedConfig): Promise<Engine> {
    const engine = await Engine.start({ ...this.#options, ...loaded });
    for (const untilMs = nowMs() + READY_TIMEOUT_MS; engine.unready().length > 0; await sleep(20)) {
      if (nowMs() < untilMs && !engine.isBlocked) continue;
      const missing = engine.unready().join("; ");
      await engine.close(0).then(releaseSharedMemorySoon);
      throw new Error(`it did not become ready: ${missing}`);
    }
    return engine;
  }

  #count(result: "success" | "failure"): void {
    this.#reloads.inc({ result });
    this.#isCurrent.set(result === "success" ? 1 : 0);
  }
}
