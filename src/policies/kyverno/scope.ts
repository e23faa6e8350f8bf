// Which requests are a policy's.
import { CelError } from "../../cel/index.ts";
import type { StoredObject } from "../../kube/objects.ts";
import { matchesSelector } from "../../kube/selectors.ts";
import type { Rule } from "../../sdk/plugin.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { covers, isNamespaced, isNamespaceObject, ruleMatches } from "../../sdk/rule-matching.ts";
import type { MatchResources } from "../common/fields.ts";
import { matchingOf } from "../common/matching.ts";
import { namespaceOf } from "./bindings.ts";
import { homeOf, KYVERNO_GROUP, REPORT_GROUP } from "./names.ts";
import type { Host } from "./host.ts";

function confined(rule: Rule, home: string): Rule[] {
  if (!covers([rule.scope ?? "*"], "Namespaced")) return [];
  const atHome = { key: "kubernetes.io/metadata.name", operator: "In", values: [home] };
  const matchExpressions = [atHome, ...(rule.namespaceSelector?.matchExpressions ?? [])];
  return [{ ...rule, scope: "Namespaced", namespaceSelector: { matchExpressions } }];
}

export class Scope {
  readonly rules: readonly Rule[];
  /** It looks at a namespace's labels. */
  readonly selectsNamespaces: boolean;
  readonly #home: string | undefined;
  /** A wildcard must not hold up the reports, nor a tenant hide the findings of other policies. */
  readonly #mayJudgeReports: boolean;
  readonly #selects: ((request: AdmissionRequest) => boolean) | undefined;

  constructor(
    private readonly policy: StoredObject,
    constraints: MatchResources,
  ) {
    const [{ rules, selects }, home] = [matchingOf(constraints), homeOf(policy)];
    this.rules = home === undefined ? rules : rules.flatMap((rule) => confined(rule, home));
    this.selectsNamespaces = rules.some((rule) => rule.namespaceSelector);
    this.#home = home;
    this.#mayJudgeReports = home === undefined && rules.some(({ apiGroups }) => apiGroups.includes(REPORT_GROUP));
    this.#selects = selects;
  }

  /** For a request that the rules match: what they cannot say, or what must hold whoever sends it. */
  admits(request: AdmissionRequest): boolean {
    if (this.#home !== undefined && (request.namespace !== this.#home || !isNamespaced(request))) return false;
    if (request.resource.group === KYVERNO_GROUP && !this.#mayJudgePolicy(request)) return false;
    if (request.resource.group === REPORT_GROUP && !this.#mayJudgeReports) return false;
    return this.#selects?.(request) ?? true;
  }

  /** The whole test, where no chain has tried the rules. May throw a `Pending`. */
  matches(request: AdmissionRequest, host: Host): boolean {
    return (
      this.admits(request) && this.rules.some((it) => ruleMatches(it, request) && this.#isSelected(it, request, host))
    );
  }

  /** No policy can keep one from being removed, or itself from being mended. */
  #mayJudgePolicy({ operation, subResource, kind, name }: AdmissionRequest): boolean {
    const isItself = kind.kind === this.policy.kind && name === this.policy.metadata.name;
    return this.#home === undefined && operation !== "DELETE" && !subResource && !isItself;
  }

  #isSelected({ objectSelector, namespaceSelector }: Rule, request: AdmissionRequest, host: Host): boolean {
    const objects = [request.object, request.oldObject].flatMap((it) => it ?? []);
    if (objectSelector && !objects.some((it) => matchesSelector(objectSelector, it.metadata?.labels))) return false;
    if (!namespaceSelector || !this.selectsNamespaces) return true;
    const name = request.namespace;
    const namespace = isNamespaceObject(request) ? objects[0] : name && namespaceOf(host, name);
    if (namespace instanceof CelError) throw new Error(namespace.message);
    if (!namespace) return true;
    const { name: own = "", labels } = namespace.metadata;
    return matchesSelector(namespaceSelector, { ...labels, "kubernetes.io/metadata.name": own });
  }
}
