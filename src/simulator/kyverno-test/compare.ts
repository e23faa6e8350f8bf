// A patched or generated object, against the one in a test's file.
import * as z from "zod";
import { isObject, own } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { printableJson } from "../text.ts";

const MAX_DIFFERENCES = 5;
const BOOKKEEPING = /^(?:generate\.kyverno\.io\/|app\.kubernetes\.io\/managed-by$)/;

/** Without nulls, and without the maps and lists that hold nothing else. */
function tidy(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([key, child]) => [key, tidy(child)] as const)
    .filter(([, child]) => child !== undefined);
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** What Kyverno and an API server put on a generated object, and no policy. */
export function withoutBookkeeping({ metadata, ...rest }: KubeObject): KubeObject {
  const labels = Object.fromEntries(Object.entries(metadata.labels ?? {}).filter(([key]) => !BOOKKEEPING.test(key)));
  const unset = { uid: undefined, resourceVersion: undefined, generation: undefined, managedFields: undefined };
  return { ...rest, metadata: { ...metadata, ...unset, creationTimestamp: undefined, labels } };
}

function* differing(
  expected: unknown,
  actual: unknown,
  path: PropertyKey[],
): Generator<[PropertyKey[], unknown, unknown]> {
  if (isObject(expected) && isObject(actual))
    for (const key of Object.keys({ ...expected, ...actual }))
      yield* differing(own(expected, key), own(actual, key), [...path, key]);
  else if (Array.isArray(expected) && Array.isArray(actual))
    for (let at = 0; at < Math.max(expected.length, actual.length); at++)
      yield* differing(expected[at], actual[at], [...path, at]);
  else if (expected !== actual) yield [path, expected, actual];
}

/** A line for each of the first few. */
export function differences(expected: KubeObject, actual: KubeObject): string[] {
  const isHidden = (path: PropertyKey[]) => actual.kind === "Secret" && /data$/i.test(String(path[0]));
  const shown = (value: unknown) => (value === undefined ? "nothing" : printableJson(value));
  return [...differing(tidy(expected), tidy(actual), [])]
    .slice(0, MAX_DIFFERENCES)
    .map(([path, wanted, got]) =>
      isHidden(path)
        ? `${z.core.toDotPath(path)} differs`
        : `${z.core.toDotPath(path)}: expected ${shown(wanted)}, got ${shown(got)}`,
    );
}
