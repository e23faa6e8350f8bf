/** For the certificates that Sluice issues itself. */
export interface CertificateSettings {
  keyType: "ecdsa" | "rsa";
  leafLifetimeSeconds: number;
  caLifetimeSeconds: number;
  /** How long every API server is given to pick up a new root before a leaf from it is served. */
  propagationSeconds: number;
}

const DAY_SECONDS = 86_400;

export const DEFAULT_CERTIFICATE_SETTINGS: CertificateSettings = {
  keyType: "ecdsa",
  leafLifetimeSeconds: 90 * DAY_SECONDS,
  caLifetimeSeconds: 3650 * DAY_SECONDS,
  propagationSeconds: 60,
};
