import type { Rule } from "../sdk/plugin.ts";
import { PHASES, type AdmissionRequest, type Phase } from "../sdk/request.ts";
import { groupHooks, ownedRules, type HookGroup, type OwnedRule } from "./hooks.ts";
import { LabelIndex } from "./label-index.ts";
import type { Policy } from "./policy.ts";
import { isNamespaced, ruleMatches } from "./rules.ts";
import type { NamespaceLookup } from "./selecting.ts";

/** Callers choose the resource names, so what is remembered of them is bounded. */
const MAX_REMEMBERED = 4096;

/** A policy whose rules match a request. */
export interface Step<P extends Policy> {
  readonly owner: P;
  /** Set where the policy runs only if the selectors of one of these rules match too. */
  readonly selecting: readonly Rule[] | undefined;
  /** Set where it runs only if the `matchConditions` of one of these hold. */
  readonly conditional?: readonly Rule[];
  /** The API server has tested those. */
  readonly isPreselected?: boolean;
  /** As a mutator, it is called again if a later one changes the object. */
  readonly isReinvoked?: boolean;
}

interface Remembered<P extends Policy> {
  group: string;
  version: string;
  subResource: string | undefined;
  operation: string;
  namespaced: boolean;
  index: LabelIndex<Step<P>>;
}

const hasSelectors = (rule: Rule) => rule.namespaceSelector !== undefined || rule.objectSelector !== undefined;

/** A URL path, and the table that finds its policies by resource and operation. */
export class Route<P extends Policy = Policy> {
  readonly #members: readonly OwnedRule<P>[];
  readonly #preselected: boolean;
  readonly #byResource = new Map<string, Remembered<P>[]>();
  #remembered = 0;

  /** `preselected`: only the API server calls this path, and it has tested the selectors on fresher labels than ours. */
  constructor(
    readonly path: string,
    readonly phase: Phase,
    members: readonly OwnedRule<P>[],
    preselected = false,
  ) {
    this.#members = members;
    this.#preselected = preselected;
  }

  /** Without the CEL policies that demand a label which the request lacks. */
  stepsFor(request: AdmissionRequest, lookup: NamespaceLookup = () => undefined): readonly Step<P>[] {
    return this.#indexFor(request).candidates(request, lookup);
  }

  #indexFor(request: AdmissionRequest): LabelIndex<Step<P>> {
    const { subResource, operation } = request;
    const { group, version, resource } = request.resource;
    const namespaced = isNamespaced(request);
    const known = this.#byResource.get(resource) ?? [];
    for (const entry of known) {
      const same =
        entry.operation === operation && entry.subResource === subResource && entry.namespaced === namespaced;
      if (same && entry.group === group && entry.version === version) return entry.index;
    }
    const index = new LabelIndex(this.#match(request), this.phase);
    const short = group.length + version.length + resource.length + (subResource?.length ?? 0) < 1024;
    if (short && this.#remembered++ < MAX_REMEMBERED) {
      // Copies, since a string from a review keeps that review's text alive.
      const [name, ...parts] = structuredClone([resource, group, version, subResource, operation] as const);
      const entry = {
        group: parts[0],
        version: parts[1],
        subResource: parts[2],
        operation: parts[3],
        namespaced,
        index,
      };
      this.#byResource.set(name, [...known, entry]);
    }
    return index;
  }

  #match(request: AdmissionRequest): Step<P>[] {
    const matching = new Map<P, OwnedRule<P>[]>();
    for (const member of this.#members)
      if (ruleMatches(member.rule, request))
        matching.set(member.owner, [...(matching.get(member.owner) ?? []), member]);
    return Array.from(matching, ([owner, members]) => {
      const rules = members.map(({ rule }) => rule);
      const isSelecting = members.every(
        ({ rule, isWidened }) => hasSelectors(rule) && (isWidened || !this.#preselected),
      );
      return {
        owner,
        selecting: isSelecting ? rules : undefined,
        conditional: rules.some(({ matchConditions }) => matchConditions?.length) ? rules : undefined,
        isPreselected: this.#preselected,
        isReinvoked: rules.some(({ reinvocationPolicy }) => reinvocationPolicy !== "Never"),
      };
    });
  }
}

function routeOf<P extends Policy>({ path, phase, members, untested }: HookGroup<P>): Route<P> {
  const inAnyNamespace = ({ owner, rule }: OwnedRule<P>) => ({
    owner,
    rule: { ...rule, namespaceSelector: undefined },
  });
  return new Route(path, phase, untested === "objectSelector" ? members.map(inAnyNamespace) : members, !untested);
}

/** `/mutate` and `/validate` come first, then a path for each webhook, then the rules' own. */
export function planRoutes<P extends Policy>(policies: readonly P[]): Route<P>[] {
  const whole = PHASES.map((phase) => new Route(`/${phase}`, phase, ownedRules(policies, phase)));
  const hooks = PHASES.flatMap((phase) => groupHooks(policies, phase)).map(routeOf);
  const own = PHASES.flatMap((phase) => {
    const members = ownedRules(policies, phase);
    const paths = new Set(members.flatMap(({ rule }) => rule.path ?? []));
    return [...paths].map(
      (path) =>
        new Route(
          path,
          phase,
          members.filter(({ rule }) => rule.path === path),
        ),
    );
  });
  return [...whole, ...hooks, ...own];
}
