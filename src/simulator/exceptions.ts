// Where users' plugins threw.
import { relative } from "node:path";
import type { PolicyResult } from "../admission/result.ts";
import { messageOf } from "../base/errors.ts";
import type { Engine } from "../engine/engine.ts";
import { placeInBundle } from "../plan/bundle.ts";

export interface Exception {
  readonly plugin: string;
  readonly message: string;
  /** The file and line in its source, where it is a module of the config. */
  readonly place?: string;
}

export function exceptionOf({ plan }: Engine, plugin: string, error: unknown): Exception {
  const source = plan.policies.find(({ name }) => name === plugin)?.source;
  const place = source && "bundle" in source ? relative(".", placeInBundle(source.bundle, error)) : undefined;
  return { plugin, message: messageOf(error), place };
}

/** The first of each plugin. */
export function exceptionsIn(engine: Engine, results: readonly PolicyResult[]): Exception[] {
  return results
    .filter(({ error }) => error !== undefined)
    .filter(({ policy }, at, all) => all.findIndex((it) => it.policy.name === policy.name) === at)
    .map(({ policy, error }) => exceptionOf(engine, policy.name, error));
}

export const describeException = ({ plugin, message, place }: Exception) =>
  `${place ? `${place}: ` : ""}${plugin} threw: ${message}`;
