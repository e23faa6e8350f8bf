// The stored kinds that rules match.
import { messageOf } from "../../base/errors.ts";
import { discoverAll, discoverGroup } from "../../cluster/discovery.ts";
import { groupOf, qualifiedResource, versionOf, type ServedKind } from "../../kube/objects.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { Operation } from "../../sdk/request.ts";
import { covers, ruleCovers } from "../../sdk/rule-matching.ts";
import type { Site } from "./job.ts";
import { REPORT_GROUP } from "../../policies/kyverno/names.ts";

const REFRESH_MS = 15_000;
const RECORDS = ["events", "events.events.k8s.io", "leases.coordination.k8s.io"];

/** The API server sends no webhook the first, and the rest only record what happens to other objects. */
const isLeftOut = (kind: ServedKind) =>
  ["admissionregistration.k8s.io", REPORT_GROUP].includes(groupOf(kind.apiVersion)) ||
  RECORDS.includes(qualifiedResource(kind));

/** The version in which the rules want the kind: the preferred one if they take it. `undefined` if none matches. */
export function versionFor(kind: ServedKind, rules: readonly Rule[], operations: readonly Operation[]) {
  const group = groupOf(kind.apiVersion);
  const versions = rules
    .filter(({ scope = "*" }) => covers([scope], kind.namespaced ? "Namespaced" : "Cluster"))
    .filter((rule) => operations.some((operation) => ruleCovers(rule, group, kind.resource, operation)))
    .flatMap(({ apiVersions }) => apiVersions);
  if (versions.length === 0 || isLeftOut(kind)) return undefined;
  if (covers(versions, versionOf(kind.apiVersion))) return kind.apiVersion;
  return group ? `${group}/${versions[0]}` : versions[0];
}

/** Keeps asking for the kinds of some API groups, as a CRD can come at any time. */
export class ServedKinds {
  trouble: string | undefined;
  /** By group. One that fails keeps what it had. */
  readonly #kinds = new Map<string, readonly ServedKind[]>();
  #groups: ReadonlySet<string> = new Set();
  #asking: Promise<void> = Promise.resolve();

  constructor(
    private readonly site: Site,
    private readonly onAnswer: () => void,
  ) {
    const timer = setInterval(() => this.#ask(), REFRESH_MS);
    site.signal.addEventListener("abort", () => clearInterval(timer));
  }

  get all(): ServedKind[] {
    return [...this.#kinds.values()].flat();
  }

  /** Whether the kinds of this group are known, if they are wanted. */
  knows(group: string): boolean {
    return this.#kinds.has(group) || !covers([...this.#groups], group);
  }

  want(rules: readonly Rule[]): void {
    const known = this.#groups;
    this.#groups = new Set(rules.flatMap(({ apiGroups }) => apiGroups));
    if ([...this.#groups].some((group) => !known.has(group))) this.#ask();
  }

  #ask(): void {
    this.#asking = this.#asking.then(async () => {
      const { client, signal } = this.site;
      let trouble: string | undefined;
      const fail = (error: unknown) => void (trouble = `cannot discover the cluster's kinds: ${messageOf(error)}`);
      // An extension server that is down is no trouble unless a rule names it.
      const down = new Set<string>();
      const all = this.#groups.has("*") && (await discoverAll(client, (it) => down.add(it), "watch").catch(fail));
      if (all)
        for (const group of new Set([...this.#kinds.keys(), ...all.map(({ apiVersion }) => groupOf(apiVersion))]))
          if (!down.has(group))
            this.#kinds.set(
              group,
              all.filter(({ apiVersion }) => groupOf(apiVersion) === group),
            );
      for (const group of [...this.#groups].filter((it) => it !== "*"))
        await discoverGroup(client, group, "watch").then((kinds) => this.#kinds.set(group, kinds), fail);
      this.trouble = trouble;
      if (!signal.aborted) this.onAnswer();
    });
  }
}
