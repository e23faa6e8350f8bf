// A plugin may be listed more than once. Each listing is a policy with a name of its own.
import { equalJson } from "../../kube/json.ts";
import type { PluginEntry } from "./schema.ts";

export interface Listing {
  readonly entry: PluginEntry;
  /** Its place in `plugins`. */
  readonly at: number;
  /** The policy's. */
  readonly name: string;
}

export function listingsOf(plugins: readonly PluginEntry[]): Listing[] {
  return plugins.map((entry, at) => {
    const earlier = plugins.slice(0, at).filter(({ name }) => name === entry.name).length;
    return { entry, at, name: entry.as ?? (earlier === 0 ? entry.name : `${entry.name}-${earlier + 1}`) };
  });
}

/** A repeat that changes neither the config nor the name is more likely a slip than a second policy. */
export function isRepeat({ entry, at, name }: Listing, listings: readonly Listing[]): boolean {
  const isSame = (other: PluginEntry) =>
    other.name === entry.name && entry.as === undefined && equalJson(other.config ?? null, entry.config ?? null);
  return listings.slice(0, at).some((other) => other.name === name || isSame(other.entry));
}
