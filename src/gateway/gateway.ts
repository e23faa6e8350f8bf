import { X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Registry } from "prom-client";
import { InputError, messageOf } from "../base/errors.ts";
import { createLogger, type Logger } from "../base/log.ts";
import type { ServeFlags } from "../commands/serve.ts";
import { loadConfig, type LoadedConfig } from "../plan/config/load.ts";
import { watchConfig } from "../plan/config/watch.ts";
import { registerRecordingMetrics } from "../recording/metrics.ts";
import { createProbeServer } from "../telemetry/probe-server.ts";
import { registerProcessMetrics } from "../telemetry/process-metrics.ts";
import { ReviewMetrics } from "../telemetry/review-metrics.ts";
import { registerStateMetrics } from "../telemetry/state-metrics.ts";
import type { Tracing } from "../telemetry/tracing.ts";
import { tuneCollector } from "./collector.ts";
import { ControlPlane } from "./control-plane.ts";
import type { Engine } from "./engine.ts";
import { Engines } from "./engines.ts";
import { Front } from "./front/front.ts";
import { listen } from "./listen.ts";

const MIB = 2 ** 20;

async function readClientCa(file: string): Promise<string> {
  try {
    const pem = await readFile(file, "utf8");
    new X509Certificate(pem);
    return pem;
  } catch (error) {
    throw new InputError(`--client-ca: ${file} holds no certificate: ${messageOf(error)}`);
  }
}

/** Wires the parts of `sluice serve` together. */
class Gateway {
  readonly #flags: ServeFlags;
  readonly #loaded: LoadedConfig;
  readonly #log: Logger;
  readonly #registry = new Registry();
  readonly #front: Front;
  readonly #control: ControlPlane;
  readonly #engines: Engines;
  readonly #running = new AbortController();
  #tracing: Tracing | undefined;

  constructor(flags: ServeFlags, loaded: LoadedConfig, clientCa: string | undefined) {
    const { limits, logLevel } = loaded.config;
    const metrics = new ReviewMetrics(this.#registry);
    this.#flags = flags;
    this.#loaded = loaded;
    this.#log = createLogger(logLevel);
    this.#front = new Front({
      maxBodyBytes: limits.maxBodyMiB * MIB,
      maxUploadBytes: limits.maxQueuedMiB * MIB,
      maxConnections: limits.maxConnections,
      clientCa,
      metrics,
    });
    const { state, kubeconfig, workers } = flags;
    const engineOptions = {
      source: { state, kubeconfig },
      workers,
      log: this.#log,
      reviewMetrics: metrics,
      recordingCounts: registerRecordingMetrics(this.#registry),
      configFolder: dirname(flags.config),
    };
    this.#engines = new Engines(engineOptions, loaded, this.#registry);
    this.#control = new ControlPlane(flags, loaded.config, this.#log, (certificate) =>
      this.#front.setCertificate(certificate),
    );
  }

  async start(): Promise<void> {
    const flags = this.#flags;
    const log = this.#log;
    const engine = (this.#front.backend = await this.#engines.start());
    await this.#startTracing();
    this.#registerMetrics();
    const probes = createProbeServer(this.#registry, {
      unready: () => this.#unready(),
      dead: () => (this.#engine?.fault ? [this.#engine.fault] : []),
    });
    const metrics = await listen(probes, flags.metricsListen, "--metrics-listen");
    await this.#control.obtainCertificate();
    await watchConfig({
      file: flags.config,
      loaded: this.#loaded,
      reload: () => this.#reload(),
      signal: this.#running.signal,
    });
    const reviews = await listen(this.#front.server, flags.listen, "--listen");
    const plugins = engine.outline.plugins.map(({ name }) => name);
    if (plugins.length === 0) log.warn("the config enables no plugin, so every review is allowed");
    log.info({ reviews, metrics, workers: flags.workers, plugins }, "listening");
    // Registering sooner would send the API server to a gateway that cannot judge yet.
    while (this.#unready().length > 0) await sleep(20);
    log.info("ready");
    if (engine === this.#engine) await this.#control.follow(engine);
  }

  /** `delay`: keep answering first, since the endpoints are withdrawn only after the signal is sent. */
  async stop(delay: boolean): Promise<void> {
    const { delaySeconds, drainSeconds } = this.#loaded.config.shutdown;
    this.#log.info("shutting down");
    this.#running.abort();
    this.#front.draining = true;
    await Promise.all([this.#control.resign(), delay && this.#front.server.listening && sleep(delaySeconds * 1000)]);
    await this.#front.close(drainSeconds * 1000);
    await Promise.all([this.#engine?.close(0), this.#tracing?.close()]);
  }

  get #engine(): Engine | undefined {
    return this.#engines.current;
  }

  #reload(): Promise<LoadedConfig | undefined> {
    return this.#engines.reload(this.#flags.config, (engine) => this.#control.follow((this.#front.backend = engine)));
  }

  async #startTracing(): Promise<void> {
    const { endpoint, sampleRatio } = this.#loaded.config.tracing;
    if (endpoint === undefined) return;
    const { startTracing } = await import("../telemetry/tracing.ts");
    this.#tracing = startTracing(endpoint, sampleRatio, this.#log);
    this.#front.onAnswered = this.#tracing.onAnswered;
  }

  #unready(): string[] {
    const { draining, server } = this.#front;
    if (draining) return ["shutting down"];
    return [
      ...this.#control.unready(),
      ...(server.listening ? [] : ["listener: not open yet"]),
      ...(this.#engine?.unready() ?? []),
    ];
  }

  #registerMetrics(): void {
    registerProcessMetrics(this.#registry);
    registerStateMetrics(this.#registry, () => ({
      ready: this.#unready().length === 0,
      leading: this.#control.leading,
      workers: this.#engine?.pool.crew.available ?? 0,
      queuedRequests: this.#engine?.pool.ledger.size ?? 0,
      queuedBytes: this.#engine?.pool.ledger.bytes ?? 0,
      connections: this.#front.connections.size,
      certificateExpiry: this.#control.certificate?.notAfter,
      snapshot: this.#engine?.report?.snapshot,
    }));
  }
}

/** Resolves once a signal has ended the gateway. */
export async function runGateway(flags: ServeFlags, signalled: Promise<string>): Promise<void> {
  tuneCollector();
  const loaded = await loadConfig(flags.config);
  if (!flags.certDir && !flags.certSecret)
    throw new InputError("a certificate is needed: pass --cert-dir or --cert-secret");
  const gateway = new Gateway(
    flags,
    loaded,
    flags.clientCa === undefined ? undefined : await readClientCa(flags.clientCa),
  );
  const signal = await Promise.race([signalled, gateway.start().then(() => signalled)]);
  await gateway.stop(signal === "SIGTERM");
}
