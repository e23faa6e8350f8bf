import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The webhook configurations have one fixed name, so a cluster has one Sluice, and its objects need no prefix. */
export const NAME = "sluice";
export const OWN_SECRET = "sluice-tls";

export const LABELS = { "app.kubernetes.io/name": NAME };
export const SELECTOR = { ...LABELS, "app.kubernetes.io/component": "gateway" };

export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly name: string; readonly namespace?: string; readonly labels?: object };
  readonly [field: string]: unknown;
}

const PACKAGE_FILE = createRequire(import.meta.url).resolve("sluice-gateway/package.json");

export const packagePath = (...steps: string[]) => join(dirname(PACKAGE_FILE), ...steps);

export const VERSION = (JSON.parse(readFileSync(PACKAGE_FILE, "utf8")) as { version: string }).version;
