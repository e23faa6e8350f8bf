/** What the TLS front serves, and what the API server must trust. All in PEM. */
export interface ServingCertificate {
  cert: string;
  key: string;
  /** Absent where mounted files come without a `ca.crt`. */
  caBundle: string | undefined;
  notAfter: Date;
}
