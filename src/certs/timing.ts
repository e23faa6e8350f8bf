import type { X509Certificate } from "node:crypto";
import type { CertificateSettings } from "../plan/config/certificates.ts";
import { remainingMs } from "../base/x509.ts";

/** A new certificate is valid from this long ago, for API servers whose clock is behind. */
export const BACKDATE_MS = 3_600_000;

const LAST_CALL_MAX_MS = 3_600_000;
const POLL_MIN_MS = 50;
const POLL_MAX_MS = 1000;
const REST_MAX_MS = 60_000;

const shortestLifetimeMs = (settings: CertificateSettings) =>
  Math.min(settings.leafLifetimeSeconds, settings.caLifetimeSeconds) * 1000;

export const ageMs = (certificate: X509Certificate) => Date.now() - Date.parse(certificate.validFrom) - BACKDATE_MS;

/** Half of its life is over. It goes by the certificate alone, so replicas with different settings agree. */
export const isDue = (certificate: X509Certificate) => ageMs(certificate) >= remainingMs(certificate);

/** Too late to wait for anybody's trust. */
export const isAboutToExpire = (certificate: X509Certificate, settings: CertificateSettings) =>
  remainingMs(certificate) < Math.min(shortestLifetimeMs(settings) / 5, LAST_CALL_MAX_MS);

/** How long what is stored may go unlooked at, while it is known not to have changed. */
export const restMs = (settings: CertificateSettings) =>
  Math.max(POLL_MIN_MS, Math.min(shortestLifetimeMs(settings) / 20, REST_MAX_MS));

export const pollIntervalMs = (settings: CertificateSettings) => Math.min(restMs(settings), POLL_MAX_MS);
