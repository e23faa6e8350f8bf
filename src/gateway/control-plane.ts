import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { planHooks, type HookPlan } from "../admission/hooks.ts";
import { needsOpenshiftDefaults, supplyOpenshiftDefaults } from "../background/openshift-defaults.ts";
import { PodEvents } from "../background/pod-events.ts";
import { supplyPolicyDefinitions } from "../background/policy-definitions.ts";
import { keepSupplying } from "../background/supply.ts";
import { messageOf } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter } from "../base/retry.ts";
import { watchCertificateDirectory } from "../certs/directory.ts";
import { shareCertificateSecret } from "../certs/secret.ts";
import type { ServingCertificate } from "../certs/types.ts";
import type { ApiClient } from "../cluster/api.ts";
import { discoverResources } from "../cluster/discovery.ts";
import type { LeaseRef } from "../cluster/lease-record.ts";
import { holdLease } from "../cluster/lease.ts";
import type { Config } from "../plan/config/schema.ts";
import { DEFAULT_NAMESPACE } from "../plan/objects/settings.ts";
import type { Plan } from "../plan/plan.ts";
import { unservedTargets } from "../plan/slips.ts";
import { kubermaticHost } from "../registration/kubermatic.ts";
import type { Layout } from "../registration/layout.ts";
import { createRegistrar, type Registrar } from "../registration/reconciler.ts";
import { registrationTrusts } from "../registration/trust.ts";
import type { Background } from "./background/handle.ts";
import type { Seat } from "./background/jobs.ts";
import { Membership } from "./membership.ts";
import type { Routing } from "./routing.ts";
import { namespaceIn, type ServeFlags } from "./settings.ts";

function hostsOf({ registerUrl, registerService }: ServeFlags): string[] {
  if (registerUrl) return [new URL(registerUrl).hostname.replace(/^\[|\]$/g, "")];
  return registerService ? [`${registerService.name}.${registerService.namespace}.svc`] : [];
}

/** The certificate, the Lease and the registration. Serving needs only the first. */
export class ControlPlane {
  certificate: ServingCertificate | undefined;
  leading = false;
  /** Only where Sluice registers itself. */
  membership: Membership | undefined;
  readonly #flags: ServeFlags;
  readonly #config: Config;
  readonly #log: Logger;
  readonly #onCertificate: (certificate: ServingCertificate) => void;
  readonly #running = new AbortController();
  /** Its own connections, so that no list or plugin can starve a renewal. */
  #client: Promise<ApiClient> | undefined;
  #podEvents: Promise<PodEvents> | undefined;
  #plan: Plan | undefined;
  #layout: Layout | undefined;
  #background: Background | undefined;
  #hooks: { policies: unknown; narrowed: unknown; hooks: HookPlan[] } | undefined;
  #registrar: Registrar | undefined;
  #campaign: Promise<void> | undefined;
  #supplying: Promise<void> | undefined;
  #defining: Promise<void> | undefined;

  constructor(
    flags: ServeFlags,
    config: Config,
    log: Logger,
    onCertificate: (certificate: ServingCertificate) => void,
  ) {
    this.#flags = flags;
    this.#config = config;
    this.#log = log;
    this.#onCertificate = onCertificate;
  }

  unready(): string[] {
    const { certificate } = this;
    const secret = this.#flags.certSecret;
    if (this.membership?.hasJoined === false && this.#plan) return ["registration: not read yet"];
    if (!certificate)
      return [`certificate: none yet${secret ? ` from the Secret ${secret.namespace}/${secret.name}` : ""}`];
    return certificate.notAfter.getTime() < Date.now()
      ? [`certificate: expired at ${certificate.notAfter.toISOString()}`]
      : [];
  }

  /** Resolves with the first certificate, and keeps it fresh from then on. */
  async obtainCertificate(): Promise<void> {
    const { certSecret, certDir = "" } = this.#flags;
    const { kubermatic } = this.#config.registration;
    const onChange = (certificate: ServingCertificate) => {
      this.#onCertificate(certificate);
      this.certificate = certificate;
      this.#register();
    };
    const common = {
      hosts: [...hostsOf(this.#flags), ...(kubermatic ? [kubermaticHost(kubermatic)] : [])],
      settings: this.#config.certificates,
      log: this.#log,
      signal: this.#running.signal,
    };
    if (!certSecret) return watchCertificateDirectory({ ...common, directory: certDir, onChange });

    const client = await this.#connect();
    const reportFailure = failureReporter(this.#log, "cannot copy the CA into --cert-dir");
    let copied: Promise<unknown> = certDir
      ? mkdir(certDir, { recursive: true }).catch(reportFailure)
      : Promise.resolve();
    await shareCertificateSecret({
      ...common,
      ...certSecret,
      client,
      isTrusted: (caPem) => registrationTrusts(client, caPem, kubermatic),
      onChange(certificate) {
        onChange(certificate);
        if (certDir)
          copied = copied
            .then(() => writeFile(join(certDir, "ca.crt"), certificate.caBundle ?? ""))
            .catch(reportFailure);
      },
    });
    await copied;
  }

  /** Call it before the first plan. */
  async join(routing: Routing): Promise<void> {
    const { registerUrl, registerService, state } = this.#flags;
    if (state !== undefined || !(registerUrl ?? registerService)) return;
    const { durationSeconds } = this.#config.lease;
    const lease = this.#leaseOf(await this.#connect());
    this.membership = new Membership(lease, durationSeconds, routing, this.#log, () => this.#register());
    await this.membership.readRegistered();
  }

  /** Call it with each config. It goes on in the background, as the API server may be down. */
  supplyDefaults({ profiles }: Config, { policies, objects }: Plan): void {
    const supply = () => this.#connect().then(supplyPolicyDefinitions);
    if (objects && !this.#defining && this.#flags.state === undefined)
      this.#defining = keepSupplying("the CRDs of policies", supply, this.#log, this.#running.signal).finally(
        () => (this.#defining = undefined),
      );
    if (this.#supplying || this.#flags.state !== undefined || !needsOpenshiftDefaults(profiles, policies)) return;
    this.#supplying = this.#connect()
      .then((client) => supplyOpenshiftDefaults(client, this.#log, this.#running.signal))
      .catch(failureReporter(this.#log, "cannot supply OpenShift's defaults"))
      .finally(() => (this.#supplying = undefined));
  }

  /** From now on, this plan's rules are the ones to register. */
  follow(plan: Plan, layout: Layout, isReload: boolean): void {
    [this.#plan, this.#layout] = [plan, layout];
    if (!isReload) return this.#register();
    void this.membership?.follow(layout);
    this.#nameUnserved(plan).catch((error: unknown) =>
      this.#log.warn({ cause: messageOf(error) }, "cannot check that the cluster has the plugins' kinds"),
    );
    this.#register();
    this.#campaignIfNeeded().catch((error: unknown) =>
      this.#log.error({ cause: messageOf(error) }, "cannot stand for the Lease"),
    );
  }

  /** Call it once the replica can judge. */
  begin(background: Background): Promise<void> {
    this.#background = background.on("narrowed", () => this.#register());
    return this.#campaignIfNeeded();
  }

  async ownNamespace(): Promise<string | undefined> {
    return this.#flags.state === undefined
      ? this.#ownNamespace(await this.#connect())
      : (this.#flags.namespace ?? DEFAULT_NAMESPACE);
  }

  /** The newest plan that the API server calls for, as far as that is up to Sluice. Only the Lease's holder knows. */
  registeredVersion(): number | undefined {
    return this.leading ? this.#registrar?.version : undefined;
  }

  podEvents(): Promise<PodEvents> {
    return (this.#podEvents ??= this.#connect().then((client) => new PodEvents(client, this.#log)));
  }

  /** Hands the Lease on at once, so that another replica need not wait for it to expire. */
  async resign(): Promise<void> {
    this.#running.abort();
    await this.#campaign;
  }

  async #campaignIfNeeded(): Promise<void> {
    const { registerUrl, registerService, state, certSecret: certificateSecret } = this.#flags;
    const target = registerUrl ? { url: registerUrl } : registerService && { service: registerService };
    const { kubermatic } = this.#config.registration;
    const hasControllers = this.#plan?.policies.some(({ hasController }) => hasController);
    const hasWork = target ?? kubermatic ?? this.#plan?.objects ?? (hasControllers || this.#background?.hasJobs);
    if (!this.#background || state !== undefined || !hasWork) return;
    const client = await this.#connect();
    if (this.#campaign) return;
    const ownNamespace = this.#ownNamespace(client);
    this.#registrar = createRegistrar({ client, target, kubermatic, ownNamespace, certificateSecret, log: this.#log });
    const { namespace, name } = this.#leaseOf(client);
    const { kubeconfig } = this.#flags;
    this.#campaign = holdLease({
      ...this.#config.lease,
      ...this.#leaseOf(client),
      identity: `${hostname()}_${randomUUID()}`,
      lead: (signal) => this.#lead(signal, { home: { namespace, name, ownNamespace }, kubeconfig }),
      log: this.#log,
      signal: this.#running.signal,
    });
    this.#register();
  }

  /** Only a warning, as a CRD may come later. */
  async #nameUnserved({ policies }: Plan): Promise<void> {
    if (this.#flags.state !== undefined) return;
    for (const slip of await unservedTargets(policies, () => this.#connect().then(discoverResources)))
      this.#log.warn(slip, "a plugin names a resource that the cluster does not serve");
  }

  #leaseOf(client: ApiClient): LeaseRef {
    const namespace = this.#ownNamespace(client) ?? client.namespace ?? "default";
    return { client, namespace, name: this.#config.lease.name };
  }

  #connect(): Promise<ApiClient> {
    const options = { kubeconfig: this.#flags.kubeconfig, log: this.#log, isServing: true };
    return (this.#client ??= import("../cluster/connect.ts").then(({ connect }) => connect(options)));
  }

  /** A kubeconfig's namespace is only where its user happens to work, which is no reason to exempt it. */
  #ownNamespace(client: ApiClient): string | undefined {
    const inPod = this.#flags.kubeconfig === undefined && !process.env.KUBECONFIG;
    return namespaceIn(this.#flags) ?? (inPod ? client.namespace : undefined);
  }

  async #lead(signal: AbortSignal, seat: Seat): Promise<void> {
    const setLeading = (leading: boolean) => this.#background?.setLeading((this.leading = leading), seat);
    setLeading(true);
    const lost = new Promise((resolve) => signal.addEventListener("abort", resolve)).then(() => setLeading(false));
    await Promise.all([this.#registrar?.run(signal), lost]);
  }

  #register(): void {
    const [{ policies, version } = {}, layout, narrowed] = [this.#plan, this.#layout, this.#background?.narrowed];
    if (!policies || !layout || !narrowed || !this.certificate) return;
    if (policies.some(({ narrows, name }) => narrows && !narrowed.has(name))) return this.#registrar?.update(undefined);
    if (this.#hooks?.policies !== policies || this.#hooks.narrowed !== narrowed)
      this.#hooks = { policies, narrowed, hooks: planHooks(policies, narrowed) };
    const isShared = this.membership?.roster.isShared ?? true;
    // While replicas differ, what is registered may be an older plan.
    this.#registrar?.update({
      hooks: this.#hooks.hooks,
      layout,
      version: isShared ? version : undefined,
      isShared,
      caBundle: this.certificate.caBundle,
    });
  }
}
