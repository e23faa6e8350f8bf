import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Registry } from "prom-client";
import { InputError, messageOf } from "../base/errors.ts";
import { createLogger, type Logger } from "../base/log.ts";
import { asClientAnchor, parseCertificates } from "../base/x509.ts";
import { loadConfig, type LoadedConfig } from "../plan/config/load.ts";
import { watchConfig } from "../plan/config/watch.ts";
import { readerFor } from "../plan/documents/read.ts";
import { createProbeServer } from "../telemetry/probe-server.ts";
import { registerProcessMetrics } from "../telemetry/process-metrics.ts";
import { ReviewMetrics } from "../telemetry/review-metrics.ts";
import { registerStateMetrics } from "../telemetry/state-metrics.ts";
import type { Tracing } from "../telemetry/tracing.ts";
import { BackOffice } from "./back-office.ts";
import { ControlPlane } from "./control-plane.ts";
import type { Decision } from "./decisions/decision.ts";
import { Front } from "./front/front.ts";
import { listen } from "./listen.ts";
import { Planner } from "./planner.ts";
import { LANES } from "./pool/lanes.ts";
import { Reloads } from "./reloads.ts";
import { Routing } from "./routing.ts";
import { namespaceIn, type ServeFlags } from "./settings.ts";
import { Watcher } from "./watcher/handle.ts";

const MIB = 2 ** 20;

async function readClientCa(file: string): Promise<string> {
  try {
    const authorities = parseCertificates(await readFile(file, "utf8"));
    if (authorities.length === 0) throw new Error("expected PEM");
    return authorities.map(asClientAnchor).join("");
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
  readonly #metrics = new ReviewMetrics(this.#registry);
  readonly #routing = new Routing();
  readonly #running = new AbortController();
  #office: BackOffice | undefined;
  #isWarm = false;
  #tracing: Tracing | undefined;

  constructor(flags: ServeFlags, loaded: LoadedConfig, clientCa: string | undefined) {
    const { limits, logLevel } = loaded.config;
    this.#flags = flags;
    this.#loaded = loaded;
    this.#log = createLogger(logLevel);
    this.#front = new Front({
      maxBodyBytes: limits.maxBodyMiB * MIB,
      maxUploadBytes: limits.maxQueuedMiB * MIB,
      maxConnections: limits.maxConnections,
      clientCa,
      // On files no write is made, and a verdict must be that of a real call.
      trustsAll: clientCa !== undefined || flags.state !== undefined,
      verify: (secret) => this.#control.membership?.callers.verify(secret) ?? false,
      metrics: this.#metrics,
    });
    this.#control = new ControlPlane(flags, loaded.config, this.#log, (certificate) =>
      this.#front.setCertificate(certificate),
    );
  }

  async start(): Promise<void> {
    const [log, registry] = [this.#log, this.#registry];
    const { config, spec } = this.#loaded;
    const { signal } = this.#running;
    const planner = new Planner(log);
    const [plan, office] = await Promise.all([
      planner.build(spec, config.limits.workerHeapMiB, signal),
      this.#openOffice(),
      this.#control.join(this.#routing),
    ]);
    office.decisions.onPodRefused = (decision, { url }) => void this.#showAsEvent(decision, url).catch(() => undefined);
    this.#control.supplyDefaults(config, plan);
    const firstPlan = office.plans.apply({ plan, config });
    // A plan that fails at the start ends the process, whatever else is being waited for.
    await Promise.all([
      firstPlan,
      this.#listen(
        office,
        new Reloads({
          first: config,
          ownNamespace: namespaceIn(this.#flags),
          planner,
          plans: office.plans,
          registry,
          log,
        }),
      ),
    ]);
    await this.#warmUp(office);
    // Registering sooner would send the API server to a gateway that cannot judge yet.
    while (this.#unready().length > 0) await sleep(10);
    log.info("ready");
    await this.#control.begin(office.background);
  }

  /** `delay`: keep answering first, since the endpoints are withdrawn only after the signal is sent. */
  async stop(delay: boolean): Promise<void> {
    const { delaySeconds, drainSeconds } = this.#loaded.config.shutdown;
    this.#log.info("shutting down");
    this.#running.abort();
    this.#front.draining = true;
    await Promise.all([this.#control.resign(), delay && this.#front.server.listening && sleep(delaySeconds * 1000)]);
    await this.#front.close(drainSeconds * 1000);
    await Promise.all([this.#office?.close(), this.#tracing?.close(), this.#control.membership?.leave()]);
  }

  async #openOffice(): Promise<BackOffice> {
    const [flags, log] = [this.#flags, this.#log];
    const { config } = this.#loaded;
    const source = { state: flags.state, kubeconfig: flags.kubeconfig };
    const watcher = await Watcher.start(source, config, log);
    return (this.#office = new BackOffice({
      flags,
      config,
      watcher,
      routing: this.#routing,
      registry: this.#registry,
      metrics: this.#metrics,
      log,
      control: this.#control,
      onEnacted: ({ plan, config: enacted }, backend, layout, isReload) => {
        this.#front.backend = backend;
        this.#control.follow(plan, layout, isReload);
        if (isReload) this.#control.supplyDefaults(enacted, plan);
        if (plan.policies.length === 0) log.warn("the config enables no plugin, so every review is allowed");
      },
    }));
  }

  async #listen(office: BackOffice, reloader: Reloads): Promise<void> {
    const flags = this.#flags;
    await this.#startTracing();
    this.#registerMetrics(office);
    const probes = createProbeServer(this.#registry, {
      unready: () => this.#unready(),
      dead: () => [...office.watcher.dead(), ...[office.objects.thread?.end ?? []].flat()],
    });
    const metrics = await listen(probes, flags.metricsListen, "--metrics-listen");
    await this.#control.obtainCertificate();
    await watchConfig({ file: flags.config, loaded: this.#loaded, reloader, signal: this.#running.signal });
    const reviews = await listen(this.#front.server, flags.listen, "--listen");
    const plugins = this.#loaded.spec.policies.map(({ name }) => name);
    this.#log.info({ reviews, metrics, workers: flags.workers, plugins }, "listening");
  }

  async #warmUp({ pool, plans }: BackOffice): Promise<void> {
    const { certificate } = this.#control;
    const seconds = this.#loaded.config.startup.warmUpSeconds;
    if (seconds > 0 && certificate && plans.inForce?.plan.policies.length) {
      const { warmUp } = await import("./rehearsal/rehearse.ts");
      await warmUp({ pool, certificate, seconds, log: this.#log, signal: this.#running.signal });
    }
    this.#isWarm = true;
  }

  async #startTracing(): Promise<void> {
    const { endpoint, sampleRatio } = this.#loaded.config.tracing;
    const { env } = process;
    const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_TRACES_EXPORTER === "none";
    if (isOff || !(endpoint || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT)) return;
    const { startTracing } = await import("../telemetry/tracing.ts");
    this.#tracing = startTracing(endpoint, sampleRatio, this.#log);
    this.#front.onAnswered = this.#tracing.onAnswered;
  }

  async #showAsEvent({ owner, namespace, policy = "", message = "" }: Decision, url: string): Promise<void> {
    if (!owner || !namespace || this.#flags.state !== undefined || !(await this.#front.isFromApiServer(url))) return;
    (await this.#control.podEvents()).add({ owner, namespace, policy, message });
  }

  #unready(): string[] {
    const { draining, server } = this.#front;
    if (draining) return ["shutting down"];
    const causes = [
      ...this.#control.unready(),
      ...(server.listening ? [] : ["listener: not open yet"]),
      ...(this.#office?.unready() ?? []),
    ];
    return causes.length > 0 || this.#isWarm ? causes : ["warming up"];
  }

  #registerMetrics({ pool, plans, watcher }: BackOffice): void {
    registerProcessMetrics(this.#registry);
    registerStateMetrics(this.#registry, () => ({
      ready: this.#unready().length === 0,
      leading: this.#control.leading,
      isPlanShared: this.#control.membership?.roster.isShared,
      planVersion: plans.inForce?.plan.version,
      workers: LANES.reduce((sum, lane) => sum + pool.crew.available(lane), 0),
      queuedRequests: pool.ledger.size,
      queuedBytes: pool.ledger.bytes,
      connections: this.#front.connections.size,
      certificateExpiry: this.#control.certificate?.notAfter,
      snapshot: watcher.report,
    }));
  }
}

/** Resolves once a signal has ended the gateway. */
export async function runGateway(flags: ServeFlags, signalled: Promise<string>): Promise<void> {
  const namespace = namespaceIn(flags);
  const loaded = await loadConfig(flags.config, readerFor(namespace), { namespace });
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
