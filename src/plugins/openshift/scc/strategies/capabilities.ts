import type { Capabilities } from "../../../../sdk/kube.ts";
import type { Scc } from "../constraints.ts";

const NONE: readonly string[] = [];

const sortedSet = (names: readonly string[]) => [...new Set(names)].sort();

const union = (sorted: readonly string[], more: readonly string[]) =>
  more.length === 0 ? sorted.slice() : sortedSet([...sorted, ...more]);

/** Names are compared exactly: only `*` is a wildcard, and `ALL` is a name like any other. */
export class CapabilityRule {
  readonly #added: readonly string[];
  readonly #dropped: readonly string[];
  readonly #allowed: readonly string[];
  readonly #allowsAny: boolean;

  constructor({ defaultAddCapabilities, requiredDropCapabilities, allowedCapabilities }: Scc) {
    this.#added = sortedSet(defaultAddCapabilities ?? NONE);
    this.#dropped = sortedSet(requiredDropCapabilities ?? NONE);
    this.#allowed = union(this.#added, allowedCapabilities ?? NONE);
    this.#allowsAny = allowedCapabilities?.includes("*") ?? false;
  }

  /** A container's capabilities with the SCC's merged in, or `undefined` if it lacks none of them. */
  merged(own: Capabilities | null | undefined): Capabilities | undefined {
    const ownAdd = own?.add ?? NONE;
    const ownDrop = own?.drop ?? NONE;
    const toAdd = this.#added.filter((name) => !ownDrop.includes(name) && !ownAdd.includes(name));
    if (toAdd.length === 0 && this.#dropped.every((name) => ownDrop.includes(name))) return undefined;
    const add = union(toAdd, ownAdd);
    const drop = union(this.#dropped, ownDrop);
    if (add.length === 0) return { drop };
    return drop.length === 0 ? { add } : { add, drop };
  }

  allows(name: string): boolean {
    return this.#allowsAny || this.#allowed.includes(name);
  }

  advice(name: string): string {
    return `must not hold ${JSON.stringify(name)} (allowed: ${this.#allowed.join(", ") || "none"})`;
  }
}
