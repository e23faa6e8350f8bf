// Finds the few among many CEL policies whose selectors can match a request, without a look at the others.
import { termsOf } from "../kube/selector-cells.ts";
import type { Labels } from "../kube/selectors.ts";
import type { Rule } from "../sdk/plugin.ts";
import type { AdmissionRequest, Phase } from "../sdk/request.ts";
import { SELECTORS } from "./policy.ts";
import { isNamespaced } from "./rules.ts";
import { NAME_LABEL, type NamespaceLookup } from "./selecting.ts";

/** By a label's key and then its value, or `undefined` for any: the positions of the steps that demand it. */
type Demands = Map<string, Map<string | undefined, number[]>>;

/** One label without which the rule cannot match. A mutator may yet add a label to the object. */
function demandOf(rule: Rule, phase: Phase) {
  const selectors = !rule.sharesWebhook ? [] : phase === "validate" ? SELECTORS : (["namespaceSelector"] as const);
  const terms = selectors.flatMap((selector) => termsOf(rule[selector]).map((term) => ({ ...term, selector })));
  return terms.find(({ operator }) => operator === "In") ?? terms.find(({ operator }) => operator === "Exists");
}

function gather(found: number[], demands: Demands, labels: Labels): void {
  if (demands.size > 0) for (const key in labels) gatherOne(found, demands, key, labels[key]);
}

function gatherOne(found: number[], demands: Demands, key: string, value: string | undefined): void {
  const byValue = demands.get(key);
  if (byValue) found.push(...(byValue.get(value) ?? []), ...(byValue.get(undefined) ?? []));
}

export class LabelIndex<Step extends { readonly selecting: readonly Rule[] | undefined }> {
  readonly #always: number[] = [];
  readonly #byNamespace: number[] = [];
  readonly #demands: Record<(typeof SELECTORS)[number], Demands> = {
    objectSelector: new Map(),
    namespaceSelector: new Map(),
  };

  constructor(
    private readonly steps: readonly Step[],
    phase: Phase,
  ) {
    for (const [at, { selecting }] of steps.entries()) {
      const demands = selecting?.flatMap((rule) => demandOf(rule, phase) ?? []) ?? [];
      if (demands.length !== selecting?.length) this.#always.push(at);
      else for (const { selector, key, values } of demands) this.#add(at, selector, key ?? "", values ?? [undefined]);
    }
  }

  /** In their order. Some of them may still not match. */
  candidates(request: AdmissionRequest, lookup: NamespaceLookup): readonly Step[] {
    if (this.#always.length === this.steps.length) return this.steps;
    const { objectSelector, namespaceSelector } = this.#demands;
    const found = [...this.#always];
    gather(found, objectSelector, request.object?.metadata?.labels);
    gather(found, objectSelector, request.oldObject?.metadata?.labels);
    const namespace = namespaceSelector.size > 0 ? namespaceOf(request, lookup) : undefined;
    if (namespace) {
      gather(found, namespaceSelector, namespace.metadata.labels);
      gatherOne(found, namespaceSelector, NAME_LABEL, namespace.metadata.name);
    } else found.push(...this.#byNamespace);
    found.sort((left, right) => left - right);
    return found.filter((at, place) => at !== found[place - 1]).map((at) => this.steps[at] as Step);
  }

  #add(at: number, selector: (typeof SELECTORS)[number], key: string, values: readonly (string | undefined)[]): void {
    if (selector === "namespaceSelector") this.#byNamespace.push(at);
    const byValue = this.#demands[selector].get(key) ?? new Map<string | undefined, number[]>();
    this.#demands[selector].set(key, byValue);
    for (const value of values) if (!byValue.get(value)?.push(at)) byValue.set(value, [at]);
  }
}

/** Where it cannot be read, each policy that needs it meets the fault in its own turn. */
function namespaceOf(request: AdmissionRequest, lookup: NamespaceLookup) {
  try {
    return isNamespaced(request) ? lookup(request.namespace ?? "") : undefined;
  } catch {
    return undefined;
  }
}
