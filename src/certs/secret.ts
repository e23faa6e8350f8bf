// Replicas share one CA through a Secret. None leads: each writes on top of the version that it read, and one wins.
import type { X509Certificate } from "node:crypto";
import type { ApiClient } from "../cluster/api.ts";
import { isApiError } from "../kube/api-error.ts";
import { equalJson } from "../kube/json.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter, pause } from "../base/retry.ts";
import { FORMAT_VERSION, NO_MATERIAL, sameMaterial, type CompleteMaterial, type Material } from "./material.ts";
import { loadServingFiles } from "./mounted.ts";
import { mergeMaterial, renew, withLoopback } from "./renewal.ts";
import { secretStore, type StoredSecret } from "./secret-store.ts";
import { isAboutToExpire, pollIntervalMs, restMs } from "./timing.ts";
import { trustClock } from "./trust-clock.ts";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import type { ServingCertificate } from "./types.ts";
import { certificatesToPem, expiryOf, isIssuedBy, keyToPem, missingHosts, type KeyPair } from "../base/x509.ts";
import { Alarm } from "../cluster/alarm.ts";

export { certificateSecretPermissions } from "./secret-store.ts";

export interface SecretOptions {
  client: ApiClient;
  namespace: string;
  name: string;
  hosts: string[];
  settings: CertificateSettings;
  /** Whether the webhook configurations carry this root. */
  isTrusted(this: void, caPem: string): Promise<boolean>;
  onChange(this: void, certificate: ServingCertificate): void;
  log: Logger;
  signal: AbortSignal;
}

/** So many polls are given to running replicas to put back their CA, before a new replica starts another. */
const RESTORE_POLLS = 3;

/** Resolves after the first `onChange`, or when the signal aborts, and keeps the Secret up until then. */
export async function shareCertificateSecret(options: SecretOptions): Promise<void> {
  const { settings, onChange, signal } = options;
  const hosts = withLoopback(options.hosts);
  const location = `${options.namespace}/${options.name}`;
  const log = options.log.child({ secret: location });
  const report = failureReporter(log, "cannot keep up the certificate Secret");
  const reportTrust = failureReporter(log, "cannot tell whether the webhook configurations trust the new CA");
  const store = secretStore(options);
  const alarm = new Alarm(options.client, { apiVersion: "v1", resource: "secrets" }, options, signal);
  const isTrusted = (root: X509Certificate) =>
    options.isTrusted(root.toString()).catch((error: unknown) => (reportTrust(error), false));
  const isEstablished = trustClock(isTrusted, settings.propagationSeconds * 1000);
  let held: Material = NO_MATERIAL;
  let served: KeyPair | undefined;
  let published: ServingCertificate | undefined;
  let isSettled = false;
  let restorePolls = RESTORE_POLLS;

  const renewed = (material: Material) => renew(material, { hosts, settings, starting: !published, isEstablished });

  function publish(certificate: ServingCertificate): void {
    if (published && equalJson([certificate.cert, certificate.caBundle], [published.cert, published.caBundle])) return;
    onChange(certificate);
    published = certificate;
    log.info({ notAfter: certificate.notAfter }, "loaded the serving certificate");
  }

  /** Whoever put a leaf from another CA into the Secret, this replica waits for the trust by its own clock. */
  async function maySwitch({ roots, leaf }: CompleteMaterial): Promise<boolean> {
    if (!served || served === leaf || isAboutToExpire(served.certificate, settings)) return true;
    const root = roots.find((it) => isIssuedBy(leaf.certificate, it))!;
    return isIssuedBy(served.certificate, root) || isEstablished(root);
  }

  async function adopt(material: CompleteMaterial): Promise<void> {
    held = material;
    const leaf = (await maySwitch(material)) ? material.leaf : served!;
    const [cert, key, notAfter] = [leaf.certificate.toString(), keyToPem(leaf.key), expiryOf(leaf.certificate)];
    publish({ cert, key, caBundle: certificatesToPem(material.roots), notAfter: new Date(notAfter) });
    served = leaf;
  }

  async function keepUp(stored: StoredSecret): Promise<void> {
    if (stored.readOnly) {
      publish(loadServingFiles(stored.entries, (key) => `${key} in the Secret ${location}`));
      [held, served] = [stored.material, stored.material.leaf];
      return;
    }
    const current = mergeMaterial(stored.material, held);
    const wanted = await renewed(current);
    if (!sameMaterial(wanted, stored.material) || stored.entries.version !== String(FORMAT_VERSION)) {
      const startsAfresh = !published && !current.authority && !current.leaf;
      if (startsAfresh && restorePolls-- > 0 && !(await isTrusted(wanted.roots.at(-1)!))) return;
      await store.write(stored, wanted);
      log.info("wrote the certificate Secret");
    }
    await adopt(wanted);
  }

  /** Without the Secret, a CA at hand still issues this replica a leaf. A new CA could not be shared, so none is made. */
  async function carryOn(stored: Material): Promise<void> {
    const current = mergeMaterial(stored, held);
    const leaf = [served, current.leaf].find(
      (it) => it && !isAboutToExpire(it.certificate, settings) && missingHosts(it.certificate, hosts).length === 0,
    );
    if (leaf) return leaf === served ? undefined : adopt({ ...current, leaf });
    if (!current.authority || isAboutToExpire(current.authority.certificate, settings)) return;
    const { issueLeaf } = await import("./issue.ts");
    await adopt({ ...current, leaf: await issueLeaf(current.authority, hosts, settings) });
  }

  async function step(): Promise<void> {
    let stored: StoredSecret | undefined;
    try {
      isSettled = false;
      stored = await store.read();
      await keepUp(stored);
      // While a CA is being replaced, the next step waits for the clock and the webhook configurations.
      isSettled = held.roots.length < 2;
    } catch (error) {
      if (signal.aborted) return;
      // Another replica wrote first: the next poll reads what it wrote.
      if (isApiError(error, 409)) return;
      report(error);
      if (!stored?.readOnly) await carryOn(stored?.material ?? NO_MATERIAL).catch(report);
    }
  }

  async function poll(isDone: () => boolean): Promise<void> {
    while (!isDone()) {
      const mayRest = published && isSettled;
      await Promise.all([pause(pollIntervalMs(settings), signal), mayRest && alarm.rest(restMs(settings))]);
      if (!signal.aborted) await step();
    }
  }

  await step();
  await poll(() => published !== undefined || signal.aborted);
  void poll(() => signal.aborted);
}
