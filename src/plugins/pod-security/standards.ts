// Which level, at which version, holds in a namespace.
import type { Labels } from "../../sdk/kube.ts";
import type { Check } from "./check.ts";
import { checksOf, LATEST, LEVELS, type Level } from "./levels.ts";
import { inspectorFor, type Inspector } from "./violations.ts";

export const VERSION = /^(?:latest|v1\.(0|[1-9]\d*))$/;

const PREFIX = "pod-security.kubernetes.io/";

export interface Standard {
  readonly level: Level;
  /** Such as `baseline` or `restricted:v1.25`. */
  readonly title: string;
  readonly inspect: Inspector;
  readonly repairable: readonly Check[];
}

export type Standards = Readonly<Record<"enforce" | "warn" | "audit", Standard>>;

const made = new Map<string, Standard>();

/** A version that cannot be read, or that is yet to come, is the latest. */
export function standardOf(level: Level, version = "latest"): Standard {
  const minor = Math.min(LATEST, Number(VERSION.exec(version)?.[1] ?? LATEST));
  const title = minor === LATEST ? level : `${level}:v1.${minor}`;
  let standard = made.get(title);
  if (!standard) {
    const checks = checksOf(level, minor);
    standard = { level, title, inspect: inspectorFor(checks), repairable: checks.filter(({ repair }) => repair) };
    made.set(title, standard);
  }
  return standard;
}

/** As PodSecurity reads them: a level that is misspelt enforces the most, and warns of nothing. */
export function standardsIn(labels: Labels, level: Level, version: string): Standards {
  const labelled = (mode: string, absent: Level, misspelt: Level, otherwise?: string) => {
    const written = labels?.[PREFIX + mode] ?? absent;
    return standardOf(
      LEVELS.find((it) => it === written) ?? misspelt,
      labels?.[`${PREFIX}${mode}-version`] ?? otherwise,
    );
  };
  return {
    enforce: labelled("enforce", level, "restricted", version),
    warn: labelled("warn", "privileged", "privileged"),
    audit: labelled("audit", "privileged", "privileged"),
  };
}
